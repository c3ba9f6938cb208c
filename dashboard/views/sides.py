"""Sides from a few seed terms: entering the terms, and who is placed where."""

import re

import streamlit as st

from analytics.sides.record import ERASED, Side, Sides
from analytics.sides.seeds import read_seeds
from analytics.training.record import Predictions
from cypher.labels import tasks
from cypher.wording import counted
from dashboard import markup, messages, parts, running
from dashboard.context import Context
from dashboard.jobs import Job

ICON = "balance"
TERMS = "A term is a #hashtag, a site.org, an @account that the side retweets, or bio:word. Put commas between them."


def show(context: Context) -> None:
    parts.heading("Sides")
    records = [each for each in context.results.values() if isinstance(each, Predictions) and each.sides]
    records.sort(key=lambda each: each.task != context.task_name)
    if not records:
        markup.show(
            "Name the sides of a debate, and give each a few terms that it uses and the others don't. "
            "A model learns from the accounts that use them, and places the rest. It needs no labels."
        )
    for record in records:
        _sides(context, record)
    with st.card("Other sides" if records else "Seed terms", height="content"):
        _form(context, None)


def _sides(context: Context, record: Predictions) -> None:
    assert record.sides
    found, task = record.sides, record.task
    with st.card(f"Task: {markup.as_label(task)}", key=f"sides of {task}", height="content"):
        context.warn_if_stale(Predictions, task=task)
        for warning in record.warnings:
            markup.notice(warning, "warning")
        markup.show(found.headline)
        markup.notice(found.limit)
        markup.show(markup.mix({side.name: side.accounts for side in found.sides}, context.colours[task]))
        grid = st.grid(2)
        for side in found.sides:
            with grid.container():
                _side(context, task, side)
        left_out = {
            "use the terms of several sides, and so were not used for training": found.mixed,
            "got no side, since too little is known of them": found.unknown,
        }
        if any(left_out.values()):
            markup.remark(*(f"Accounts that {what}: {count:,}." for what, count in left_out.items() if count))
        markup.show(
            markup.link("List the accounts", "predictions", task=task),
            " · ",
            markup.link("Audit them", "predictions", task=task, view="Audits"),
        )
        with st.expander("Change the terms"):
            _form(context, found, record.text.encoder)


def _side(context: Context, task: str, side: Side) -> None:
    facts = {
        "Seeds": markup.tags(f"{seed.term}: {counted(seed.accounts, 'account')}" for seed in side.seeds),
        "Trained on": f"{side.seeded:,} that use only this side's terms, and {side.labelled:,} labelled",
        "Typical": markup.accounts(side.typical),
    }
    title = markup.block("lead", context.chip(side.name, task), markup.strong(counted(side.accounts, "account")))
    markup.show(title, markup.facts(facts))


def _form(context: Context, earlier: Sides | None, text: str | None = None) -> None:
    key = earlier.model if earlier else "new"
    given = [
        (side.name, ", ".join(seed.term for seed in side.seeds if seed.term != ERASED))
        for side in (earlier.sides if earlier else ())
        if side.seeds
    ]
    markup.remark(TERMS)
    with st.container(horizontal=True):
        task = earlier.task if earlier else st.text_input("Task", key="task of sides", placeholder="party", width=220)
        count = st.number_input("Sides", 2, tasks.MOST_CLASSES, max(len(given), 2), key=f"sides {key}", width=140)
    seeds: dict[str, list[str]] = {}
    for number, (name, terms) in enumerate([*given, *[("", "")] * count][:count], 1):
        left, right = st.columns([1, 3])
        name = left.text_input(f"Side {number}", name, key=f"side {number} {key}")
        terms = right.text_input(f"Terms of side {number}", terms, key=f"terms {number} {key}")
        seeds.setdefault(name, []).extend(term for term in re.split(r",|\s(?=[#@]|bio:)", terms) if term.strip())
    task = task.strip()
    if not earlier and context.result(Predictions, task):
        markup.notice(f"This replaces the predictions for {task}. Its labels stay.", "warning")
    if st.button("Find sides", key=f"find sides {key}", type="primary"):
        with messages.errors_shown():
            options = [f"--seed={name}={term}" for name, terms in read_seeds(task, seeds).items() for term in terms]
            options += [f"--text={text}"] if text else []
            options += running.same_accounts(context.result(Predictions, task))
            running.start(
                context.graph.project, Job("Finding sides", ["analytics", "sides", f"--task={task}", *options])
            )
