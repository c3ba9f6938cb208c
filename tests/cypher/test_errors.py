import pytest

from cypher.errors import REFRESH, USER_ERRORS, FlocklensError, Message, Option, message_of
from cypher.period import Period


def test_joined_messages_keep_their_options_and_the_first_remedy():
    first, second = Message(("Set ", Option("window"), ".")), Message(("Stale.",), REFRESH)
    error = Message.join([first, second], "\n").after("Failed. ").as_error()
    assert error.message == Message(("Failed. ", "Set ", Option("window"), ".", "\n", "Stale."), REFRESH)
    assert str(error) == "Failed. Set --window.\nStale. Run `analytics refresh`."


def test_every_user_error_has_a_message():
    assert [message_of(kind("The cause.")) for kind in USER_ERRORS] == [Message(("The cause.",))] * len(USER_ERRORS)


@pytest.mark.parametrize(
    ("ends", "options"),
    [(("soon", None), ["since"]), ((None, "later"), ["until"]), (("2020-02-01", "2020-01-01"), ["since", "until"])],
)
def test_a_bad_period_names_its_options_as_values(ends, options):
    with pytest.raises(FlocklensError) as raised:
        Period.of(*ends)
    assert [part.name for part in raised.value.message.cause if isinstance(part, Option)] == options
