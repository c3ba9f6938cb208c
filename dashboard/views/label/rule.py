"""How a task's votes become labels, and its test questions."""

import streamlit as st

from analytics.labelling import agreement
from cypher import labels
from cypher.labels import voting
from cypher.labels.tasks import TaskDefinition
from cypher.labels.votes import ANSWER_KEY
from cypher.project.state import Rule
from cypher.query import analyst
from cypher.wording import counted
from dashboard import markup, messages
from dashboard.context import Context

SHOWN = 50


def show(context: Context, task: TaskDefinition) -> None:
    found = agreement.report(context.graph.project, task.name)
    markup.show(str(found), " ", markup.link("See each annotator", "studies"))
    left, right = st.columns(2, gap="medium")
    with left.card("Votes", height="content"):
        _votes(context, task, found.rule)
    with right.card("Test questions", caption="Accounts of a known class, hidden in everyone's queue"):
        _add_question(context, task)
        _questions(context, task)


def _votes(context: Context, task: TaskDefinition, rule: Rule) -> None:
    with messages.errors_shown(), st.form(f"rule {task.name} {rule}", border=False):
        votes = st.number_input("People who judge each account", 1, value=rule.votes)
        agree = st.number_input("Votes that must agree (they must also be a majority)", 1, value=rule.agree)
        percent = st.number_input(
            "Ignore annotators who score this % or less on the test questions",
            0,
            100,
            None,
            10,
            placeholder="No change",
            help="Their votes stay stored. Enter 0 to count everyone again.",
        )
        markup.remark(
            f"The queue asks for {counted(rule.votes, 'vote')}, and a label needs {rule.agree}.",
            f"Ignored annotators: {', '.join(rule.left_out)}." if rule.left_out else None,
        )
        if st.form_submit_button("Save the rule", type="primary"):
            agreement.set_rule(context.graph, task.name, agree, votes, None if percent is None else percent / 100)
            st.rerun()


def _add_question(context: Context, task: TaskDefinition) -> None:
    with messages.errors_shown(), st.form(f"test question {task}", border=False, clear_on_submit=True):
        account = st.text_input("Account", placeholder="@handle or id").strip()
        answer = st.selectbox("Right answer", task.classes, index=None)
        if st.form_submit_button("Add the question"):
            if account and answer:
                voting.set_answer(context.graph, task.name, analyst.identify(context.graph, account), answer)
            else:
                markup.notice("Give both the account and its right answer.", "error")


def _questions(context: Context, task: TaskDefinition) -> None:
    graph = context.graph
    votes = labels.read(graph.project, task.name).votes
    answers = {id: said[ANSWER_KEY] for id, said in reversed(votes.items()) if ANSWER_KEY in said}
    markup.remark(f"The task has {counted(len(answers), 'test question')}.")
    if not answers or not st.toggle("Show their answers"):
        return
    clicks = voting.clicks(graph.project, task.name, ANSWER_KEY)
    for id, name in context.account_names(list(answers)[:SHOWN]).items():
        with st.container(horizontal=True, vertical_alignment="center"):
            numbers = [click.number for click in clicks if click.account == id]
            markup.show(
                markup.joined([name, context.chip(answers[id]), None if numbers else markup.quiet("from a file")])
            )
            if numbers and st.button("Remove", key=f"remove {id}"):
                for number in numbers:
                    voting.withdraw(graph, number)
                st.rerun()
    if len(answers) > SHOWN:
        markup.remark(f"The latest {SHOWN} are shown.")
