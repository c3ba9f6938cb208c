"""One annotator's way through a queue, while others label too."""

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


class Answer(NamedTuple):
    account: str
    why: str  # it was chosen
    label: str | None  # None: skipped
    number: int | None  # which `voting.withdraw` takes


@dataclass
class LabellingSession:
    """The account in front stays until the annotator acts or an audit draws it.

    Each key runs on a thread of its own, which may begin before the last has ended. So every method holds one lock.
    """

    task: str
    annotator: str
    audit: Audit | None = None
    accounts: str | None = None  # the path of a list to keep to
    waiting: list[tuple[str, str]] = field(default_factory=list)  # each account, and why it was chosen
    done: list[Answer] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock, compare=False)
    _definition: TaskDefinition | None = None  # of the task that the queue was made for
    _made_for: object = None
    _others: object = None
    _begun: set[str] = field(default_factory=set)

    @property
    def skipped(self) -> list[Answer]:
        return [answer for answer in self.done if not answer.label]

    def answer(self, graph: Graph, account: str, label: str | None) -> None:
        """Store the label, and only then move on. None skips."""
        with self._lock:
            if not self._definition or not self.waiting or self.waiting[0][0] != account:
                return
            number = None
            if label:
                number = voting.answer(graph, self._definition, account, self.annotator, label, self.audit)
            self.done.append(Answer(*self.waiting.pop(0), label, number))
            while self.waiting and labelling.is_settled(
                graph.project, self.task, self.waiting[0][0], self.annotator, self.audit
            ):
                self.waiting.pop(0)  # another tab got there first

    def undo(self, graph: Graph, count: int) -> None:
        """`count` is how many answers there were, so that a second press takes back no further one."""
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
        """Follow the others' labels. Queue afresh when the queue has run out, or `made_for` is new."""
        with self._lock:
            self._definition = self._definition or tasks.read(graph.project, self.task)
            self._fill(graph, made_for)

    def _fill(self, graph: Graph, made_for: object) -> None:
        project, task = graph.project, self.task
        others = voting.others_work(project, task, self.annotator)
        standing = {click.number for click in voting.clicks(project, task, self.annotator, not self.audit)}
        kept = [answer for answer in self.done if not answer.number or answer.number in standing]
        if kept != self.done:  # some were taken back elsewhere
            self.done, self._made_for = kept, object()
        if self.audit:
            self._put_behind(labelling.audit_queue(project, self.audit, self.annotator))
            return
        # Each time, since an audit may have been drawn meanwhile, and Undo brings accounts back.
        sampled = audits.sampled(project, task)
        self.waiting = [entry for entry in self.waiting if entry[0] not in sampled]
        afresh = not self.waiting or made_for != self._made_for
        if not afresh and others == self._others:
            return
        among = set(lists.read(self.accounts).index) if self.accounts else None
        begun = set(labels.read(project, task).awaiting(self.annotator)) - sampled
        if afresh:
            seen = [answer.account for answer in self.done]
            self._put_behind(labelling.queue(graph, task, self.annotator, seen, among))
        else:  # a new queue would read every account again
            new = sorted(id for id in begun - self._begun if among is None or id in among)[: labelling.SIZE]
            absent = set(graph.read(statement("accounts/absent"), ids=new)[0]["ids"])
            wanted = [(id, labelling.BEGUN) for id in new if id not in absent]
            self._put_behind(labelling.by_turns(wanted, [entry for entry in self.waiting if entry[0] not in new]))
        self._made_for, self._others, self._begun = made_for, others, begun

    def _put_behind(self, queue: dict[str, str]) -> None:
        seen = {entry[0] for entry in (*self.waiting[:1], *self.done)}
        self.waiting[1:] = [entry for entry in queue.items() if entry[0] not in seen]
