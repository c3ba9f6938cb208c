"""Dates in the forms and zones that exports use."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cypher.errors import Option
from ingest.fields import dates, values
from ingest.records import BadRecord

seeded = settings(derandomize=True, max_examples=60, deadline=None)
times = st.datetimes(datetime(2006, 3, 21), datetime(2035, 1, 1), timezones=st.just(UTC))
seconds = times.map(lambda time: time.replace(microsecond=0))
offsets = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
UNAMBIGUOUS = (
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%d %H:%M:%S",
    "%Y/%m/%d %H:%M:%S",
    "%Y年%m月%d日 %H:%M:%S",
    "%d %b %Y %H:%M:%S",
    "%B %d, %Y %I:%M:%S %p",
    "%I:%M:%S %p · %b %d, %Y",
)
WITH_OFFSET = (
    *(f"{form} %z" for form in UNAMBIGUOUS),
    "%a %b %d %H:%M:%S %z %Y",
    "%a, %d %b %Y %H:%M:%S %z",
    "%a %b %d %Y %H:%M:%S GMT%z (Some Standard Time)",
)
NUMERIC = ("{}/{}/%Y %H:%M:%S", "{}.{}.%y %H:%M:%S", "{}-{}-%Y %H:%M:%S", "{} {} %Y %H:%M:%S", "%H:%M:%S {}/{}/%Y")


def ms(time):
    return round(time.timestamp() * 1000)


@seeded
@given(seconds, offsets)
def test_a_time_with_an_offset_is_read_back_whatever_the_zone_column_says(time, offset):
    for form in WITH_OFFSET:
        cell = time.astimezone(offset).strftime(form)
        assert dates.parsed(cell, "time") == dates.parsed(cell, "time", None, "Asia/Tokyo") == ms(time), cell


@seeded
@given(seconds, st.sampled_from(["Europe/Paris", "US/Eastern", "Asia/Kolkata", "Etc/GMT+3"]))
def test_a_time_without_an_offset_is_in_the_zone_of_its_row_or_else_in_utc(time, zone):
    local = time.astimezone(ZoneInfo(zone)).replace(fold=0)  # text can't say which of a repeated hour it means
    for form in UNAMBIGUOUS:
        assert dates.parsed(time.strftime(form), "time") == ms(time), form
        assert dates.parsed(local.strftime(form), "time", None, zone) == ms(local), form


@seeded
@given(seconds)
def test_a_numeric_date_is_read_in_the_given_order_and_never_guessed(time):
    for form in NUMERIC:
        for order, parts in (("day-first", ("%d", "%m")), ("month-first", ("%m", "%d"))):
            cell = time.strftime(form.format(*parts))
            assert dates.parsed(cell, "time", order) == ms(time), cell
            if time.day > 12 or time.day == time.month:
                assert dates.parsed(cell, "time") == ms(time), cell
            else:
                with pytest.raises(BadRecord) as raised:
                    dates.parsed(cell, "time")
                assert Option("dates") in raised.value.message.cause


@seeded
@given(seconds, st.integers(0, 999))
def test_a_count_since_1970_is_read_in_any_unit(time, milliseconds):
    whole = ms(time) + milliseconds
    for cell in (f"{whole}", f"{whole}000", f"{whole}000000", f"{whole}.0", f"{whole / 1000}"):
        assert dates.parsed(cell, "time") == values.moment(dates.as_iso(cell, "time", None), "time") == whole, cell


@seeded
@given(seconds)
def test_a_spreadsheets_serial_number_is_read_to_the_second(time):
    days = (time - datetime(1899, 12, 30, tzinfo=UTC)) / timedelta(days=1)
    assert dates.parsed(f"{days:.8f}", "time") == dates.parsed(f"{days:.8f}".replace(".", ","), "time") == ms(time)


@seeded
@given(st.datetimes(datetime(2012, 1, 1), datetime(2025, 1, 1), timezones=st.just(UTC)), offsets)
def test_an_x_id_corrects_a_local_time(time, offset):
    exact = ms(time.replace(microsecond=0))
    id = str((exact - 1288834974657) << 22)
    assert dates.sharpened(exact + offset.utcoffset(None) // timedelta(milliseconds=1), id) == exact


@settings(seeded, max_examples=300)
@given(
    st.lists(st.sampled_from([*"0123456789-/.:+ \tTZ", "2020", "12", "Oct", "PM", "UTC", "IST", "2020-10-01"])),
    st.sampled_from(["", "+02:00"]),
)
def test_any_other_cell_is_a_time_or_a_bad_record(parts, zone):
    try:
        found = dates.parsed("".join(parts), "time", None, zone)
    except BadRecord:
        return
    assert found is None or isinstance(found, int)


@pytest.mark.parametrize("cell", ["Oct 2020", "22:19", "1 October", "2020-10-01 22:19 IST", "13/13/2020"])
def test_a_partial_or_uncertain_time_is_refused(cell):
    with pytest.raises(BadRecord):
        dates.parsed(cell, "time")
