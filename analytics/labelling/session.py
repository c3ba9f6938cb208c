"""One annotator's progress through a queue, while others label too."""

from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from analytics import labelling, lists
from cypher import labels
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import audits, tasks, voting
from cypher.labels.audits import Audit
from cypher.labels.tasks import TaskDefinition


class Response(NamedTuple):
    account: str
    why: str  # the reason that the account was chosen
    label: str | None  # None: skipped
    number: int | None  # the vote's number, for `voting.withdraw`


@dataclass
class LabellingSession:
    """The first account in the queue stays there until the annotator acts, or an audit samples it.

    Each key press runs in its own thread, which may start before the last one has ended. So every method takes a lock.
    """

    task: str
    annotator: str
    audit: Audit | None = None
    accounts: str | None = None  # the path of a list that limits the queue
    waiting: list[tuple[str, str]] = field(default_factory=list)  # each account, and why it was chosen
    done: list[Response] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock, compare=False)
    _definition: TaskDefinition | None = None  # of the task that the queue was made for
    _made_for: object = None
    _others: object = None
    _begun: set[str] = field(default_factory=set)

    @property
    def skipped(self) -> list[Response]:
        return [answer for answer in self.done if not answer.label]

    def answer(self, graph: Graph, account: str, label: str | None) -> None:
        """Store the label, and only then move on. None skips."""
        with self._lock:
            if not self._definition or not self.waiting or self.waiting[0][0] != account:
                return
            number = None
            if label:
                number = voting.answer(graph, self._definition, account, self.annotator, label, self.audit)
            self.done.append(Response(*self.waiting.pop(0), label, number))
            while self.waiting and labelling.is_settled(
                graph.project, self.task, self.waiting[0][0], self.annotator, self.audit
            ):
                self.waiting.pop(0)  # it was labelled in another tab

    def undo(self, graph: Graph, count: int) -> None:
        """`count` is the number of answers when the button was shown, so that a double click undoes only one."""
        with self._lock:
            if len(self.done) == count:
                if number := self.done[-1].number:
                    voting.withdraw(graph, number)
                answer = self.done.pop()
                self.waiting.insert(0, (answer.account, answer.why))

    def return_to_skipped(self) -> None:
        with self._lock:
            self.waiting[:0] = [(answer.account, answer.why) for answer in self.skipped]
            self.done = [answer for answer in self.done if answer.label]

    def fill(self, graph: Graph, made_for: object = None) -> None:
        """Update the queue for other people's labels. Rebuild it if it is empty, or if `made_for` has changed."""
        with self._lock:
            self._definition = self._definition or tasks.read(graph.project, self.task)
            self._fill(graph, made_for)

    def _fill(self, graph: Graph, made_for: object) -> None:
        project, task = graph.project, self.task
        others = voting.others_work(project, task, self.annotator)
        active = {click.number for click in voting.clicks(project, task, self.annotator, not self.audit)}
        kept = [answer for answer in self.done if not answer.number or answer.number in active]
        if kept != self.done:  # some answers were undone elsewhere
            self.done, self._made_for = kept, object()
        if self.audit:
            self._replace_all_but_first(labelling.audit_queue(project, self.audit, self.annotator))
            return
        # Check every time, since an audit may have been drawn meanwhile, and Undo brings accounts back.
        sampled = audits.sampled(project, task)
        self.waiting = [entry for entry in self.waiting if entry[0] not in sampled]
        rebuild = not self.waiting or made_for != self._made_for
        if not rebuild and others == self._others:
            return
        among = set(lists.read(self.accounts).index) if self.accounts else None
        begun = set(labels.read(project, task).awaiting(self.annotator)) - sampled
        if rebuild:
            seen = [answer.account for answer in self.done]
            self._replace_all_but_first(labelling.queue(graph, task, self.annotator, seen, among))
        else:  # a rebuild would read every account again
            new = sorted(id for id in begun - self._begun if among is None or id in among)[: labelling.QUEUE_SIZE]
            absent = set(graph.read(statement("accounts/absent"), ids=new)[0]["ids"])
            wanted = [(id, labelling.BEGUN) for id in new if id not in absent]
            self._replace_all_but_first(
                labelling.interleave(wanted, [entry for entry in self.waiting if entry[0] not in new])
            )
        self._made_for, self._others, self._begun = made_for, others, begun

    def _replace_all_but_first(self, queue: dict[str, str]) -> None:
        seen = {entry[0] for entry in (*self.waiting[:1], *self.done)}
        self.waiting[1:] = [entry for entry in queue.items() if entry[0] not in seen]
