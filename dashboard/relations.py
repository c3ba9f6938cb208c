"""The Cypher page's parts for relations: saving a query as one, and listing, reading and removing them."""

import streamlit as st

from cypher.project import state
from cypher.relations import defining, listing
from cypher.results.records import Relations
from cypher.schema import checked_relation_name
from dashboard import address, jobs, markup, messages, running
from dashboard.context import Context
from dashboard.jobs import Job


def offer_to_save(context: Context, text: str, columns: list[str]) -> None:
    """Show the form, if a query that returns these columns can define a relation."""
    if not defining.fits(columns):
        return
    project = context.graph.project
    meaning = (
        "Accounts that share an item will be tied" if "item" in columns else "Each source will be tied to its target"
    )
    caption = f"{meaning}, in exports, models and clusters. All of the query's rows count, not only those shown."
    with st.card("Save as a relation", caption=caption):
        for each in listing.summaries(context.graph):
            if each.origin == "defined" and each.query == text.strip().removesuffix(";"):
                markup.notice(each.sentence, "done")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name of the relation", placeholder="co_retweet", width=280).strip()
            replaces = name.lower() in state.DEFINITIONS.get(project)
            clicked = st.button("Replace it" if replaces else "Save", disabled=jobs.is_running(project))
        if clicked:
            with messages.errors_shown("relation"):
                # The line break keeps the command from taking the query for the name of a file.
                command = ["cypher", "define", checked_relation_name(name), f"{text}\n"]
                running.start(project, Job(f"Defining {name}", command))


def show(context: Context) -> None:
    project, found = context.graph.project, {each.name: each for each in listing.summaries(context.graph)}
    context.warn_if_stale(Relations)
    rows = [
        {"Relation": each.name, "In the graph": each.relationship, "Origin": each.origin, "Meaning": each.description}
        | {"Edges": markup.quiet("not built yet") if each.edges is None else each.edges}
        for each in found.values()
    ]
    caption = "To add one, run a query in the console that returns account and item, or source and target."
    with st.card("Relations between accounts", caption=caption):
        markup.show(markup.table(rows))
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.selectbox("Relation", found, width=280, **address.choice("relation", found, "hashtag"))
            if st.button("Open its definition in the console"):
                address.go("cypher", source="Console", cypher=found[name].query, parameters=None)
            if found[name].origin == "defined":
                with st.popover("Remove"):
                    markup.show("Its query and its edges will be deleted.")
                    running.button(
                        project, "Remove it", Job(f"Removing {name}", ["cypher", "define", name, "--remove"])
                    )
        markup.remark("This query gives the relation's edges and weights, here or in Neo4j Browser.")
        st.code(listing.plain_cypher(project, name), language="cypher")
