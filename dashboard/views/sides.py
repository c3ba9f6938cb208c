"""Sides from a few seed terms: entering the terms, and who is placed where."""

import re

import streamlit as st

from analytics.sides.record import ERASED, Match, Matches, Seed, Side, Sides
from analytics.sides.seeds import read_excluded, read_seeds
from analytics.training.record import Predictions
from cypher.labels import tasks
from cypher.results.scope import Scope
from cypher.wording import counted
from dashboard import drivers, markup, messages, parts, running
from dashboard.context import Context
from dashboard.jobs import Job

ICON = "balance"
TERMS = "A term is a #hashtag, a site.org, an @account that the side retweets, or bio:word. Put commas between them."
EXCLUDE = "Accounts that match these get no side, such as bio:journalist"


def show(context: Context) -> None:
    parts.heading("Sides")
    records = [each for each in context.results.values() if isinstance(each, Predictions) and each.sides]
    records.sort(key=lambda each: each.task != context.task_name)
    if not records:
        markup.show(
            "Name the sides of a debate, and give each a few terms that it uses and the others don't. "
            "A model learns from the accounts that use them, and places those for which the evidence is strong. "
            "It needs no labels."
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
        markup.show(markup.mix(found.sizes, context.colours[task]))
        grid = st.grid(2)
        for side in found.sides:
            with grid.container():
                _side(context, task, side)
        if found.excluded:
            markup.remark(f"Accounts that match these terms got no side: {', '.join(map(str, found.excluded))}.")
        if found.mixed:
            markup.remark(f"Accounts that use several sides' terms, and so were not used as examples: {found.mixed:,}.")
        markup.show(
            markup.link("List the accounts", "predictions", task=task),
            " · ",
            markup.link("Audit them", "predictions", task=task, view="Audits"),
        )
        with st.expander("Change the terms"):
            _form(context, found, record.text.encoder)


def _side(context: Context, task: str, side: Side) -> None:
    facts = {
        "Seeds": markup.tags(f"{seed.term}: {seed.counts}" for seed in side.seeds),
        "Trained on": f"{side.seeded:,} that mainly use these terms, and {side.labelled:,} labelled",
        "Typical": markup.accounts(side.typical),
        "Most reach": drivers.in_a_line(context, side.name, task),
    }
    title = markup.block("lead", context.chip(side.name, task), markup.strong(counted(side.accounts, "account")))
    markup.show(title, markup.facts(facts))


def _form(context: Context, earlier: Sides | None, text: str | None = None) -> None:
    key = earlier.model if earlier else "new"
    given = [(side.name, _as_text(side.seeds)) for side in (earlier.sides if earlier else ()) if side.seeds]
    markup.remark(TERMS)
    with st.container(horizontal=True):
        task = earlier.task if earlier else st.text_input("Task", key="task of sides", placeholder="party", width=220)
        count = st.number_input("Sides", 2, tasks.MOST_CLASSES, max(len(given), 2), key=f"sides {key}", width=140)
    seeds: dict[str, list[str]] = {}
    for number, (name, terms) in enumerate([*given, *[("", "")] * count][:count], 1):
        left, right = st.columns([1, 3])
        name = left.text_input(f"Side {number}", name, key=f"side {number} {key}")
        terms = right.text_input(f"Terms of side {number}", terms, key=f"terms {number} {key}")
        seeds.setdefault(name, []).extend(_split(terms))
    excluded = _as_text(earlier.excluded if earlier else [])
    exclude = _split(st.text_input("Terms to exclude", excluded, key=f"exclude {key}", placeholder=EXCLUDE))
    task = task.strip()
    if not earlier and context.result(Predictions, task):
        markup.notice(f"This replaces the predictions for {task}. Its labels stay.", "warning")
    record = context.result(Predictions, task) if task else None
    with st.container(horizontal=True):
        wants_matches = st.button("Show what the terms match", key=f"match sides {key}")
        wants_sides = st.button("Find sides", key=f"find sides {key}", type="primary")
    with messages.errors_shown(f"sides {key}"):
        if wants_matches:
            _matches(context, seeds, exclude, record.scope if record else None)
        if wants_sides:
            checked = read_seeds(task, seeds)
            options = [f"--seed={name}={term}" for name, terms in checked.items() for term in terms]
            options += [f"--exclude={term}" for term in read_excluded(exclude, checked)]
            options += [f"--text={text}"] if text else []
            job = Job(
                "Finding sides", ["analytics", "sides", f"--task={task}", *options, *running.same_accounts(record)]
            )
            running.start(context.graph.project, job)


def _as_text(seeds: list[Seed]) -> str:
    return ", ".join(seed.term for seed in seeds if seed.term != ERASED)


def _split(terms: str) -> list[str]:
    return [term for term in re.split(r",|\s(?=[#@]|bio:)", terms) if term.strip()]


def _matches(context: Context, seeds: dict[str, list[str]], exclude: list[str], scope: Scope | None) -> None:
    from analytics.sides.matching import Seeding, seed_matches  # slow to import

    def rows(matches: list[Match], note: str | None = None) -> list[dict[str, object]]:
        return [{"account": markup.account(vars(each.account)), "text": each.text, "note": note} for each in matches]

    with st.spinner("Matching the terms..."):
        found = seed_matches(context.graph, Seeding.of(context.graph, Sides.KIND, seeds, exclude), scope)
    markup.remark(Matches.ADVICE)
    for each in found.terms:
        listed = rows(each.sample) + rows(each.opposed, markup.quiet("Negated, so not counted"))
        markup.show(markup.block("part", each.title), markup.table(listed, header=False))
