"""The first page: what is loaded, and accounts with their predictions and tweets.

Whatever comes from a file goes only into `st.text`, `st.dataframe` and select boxes. Streamlit's other elements take
Markdown, in which a tweet could make the browser fetch an image.
"""

from typing import Any

import pandas as pd
import streamlit as st

from cypher import accounts, results, status
from cypher.graph import Graph, Row

ACCOUNTS_SHOWN = 500
TWEETS_SHOWN = 100


@st.cache_data(max_entries=4, show_spinner="Counting what is loaded...")
def _describe(_graph: Graph, revision: str) -> dict[str, Any]:
    return status.describe(_graph)


def show(graph: Graph) -> None:
    st.title("Flocklens")
    if graph.project.has_unfinished_load():
        st.warning("A load is running or was interrupted, so the graph is incomplete.")
    found = _describe(graph, graph.revision())
    if not found["users"]:
        st.info("This project is empty. Load some tweets in a terminal, then reload this page.")
        st.code("ingest load PATH", language="sh")
        return
    _loaded(found)
    _accounts(graph, accounts.tasks(graph))


def _loaded(found: dict[str, Any]) -> None:
    counts = {
        "Collected tweets": found["collected_tweets"],
        "Accounts, with those only named": found["users"],
        "Follows": found["relationships"]["FOLLOWS"],
        "Hashtags": found["hashtags"],
        "Links": found["urls"],
    }
    for column, (name, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(name, f"{count:,}", border=True)
    if found["first_tweet"]:
        st.caption(f"Tweets from {found['first_tweet'][:10]} to {found['last_tweet'][:10]} (UTC)")


def _accounts(graph: Graph, tasks: list[str]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Accounts")
        search_box, task_box, class_box = st.columns([2, 1, 1])
        text = search_box.text_input("Search", placeholder="Handle, name or id")
        task = task_box.selectbox("Task", tasks, disabled=not tasks)
        model = results.read(graph, f"predictions:{task}") if task else None
        classes = model["classes"] if model else []
        predicted = class_box.selectbox("Predicted as", classes, index=None, placeholder="Any", disabled=not model)
        rows = accounts.search(graph, text, task, predicted, ACCOUNTS_SHOWN)
        if not rows:
            st.info("No account matches.")
            return
        chosen = _table(rows, key=f"accounts {text} {task} {predicted}")
        _model_remark(task, model)
    with right:
        _account(graph, chosen)


def _table(rows: list[Row], key: str) -> Row:
    """Show the accounts, and return the selected one."""
    table = pd.DataFrame(rows).dropna(axis="columns", how="all")
    table["account"] = [row["screen_name"] or row["id"] for row in rows]
    event = st.dataframe(
        table,
        key=key,
        hide_index=True,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row-required",
        column_order=[name for name in ("account", "tweets", "label", "prediction", "confidence") if name in table],
        column_config={
            "account": "Account",
            "tweets": st.column_config.NumberColumn("Tweets", format="localized"),
            "label": "Label",
            "prediction": "Prediction",
            "confidence": st.column_config.ProgressColumn("Confidence", format="percent", min_value=0, max_value=1),
        },
    )
    if len(rows) == ACCOUNTS_SHOWN:
        st.caption(f"The {ACCOUNTS_SHOWN} most active matches. Search to find others.")
    return rows[min(next(iter(event.selection.rows), 0), len(rows) - 1)]


def _model_remark(task: str | None, model: dict[str, Any] | None) -> None:
    if not task:
        st.info("There are no labels yet. Add some with `ingest labels FILE --task NAME`, then train.")
    elif not model:
        st.info(f"There are no predictions yet. Run `analytics train --task {task}`.")
    else:
        if model["stale"]:
            changed = " and the ".join(model["stale"])
            st.warning(f"The {changed} changed after these predictions. Run `analytics train --task {task}` again.")
        for warning in model["warnings"]:
            st.text(f"Warning: {warning}")
        st.caption(
            f"On labels that it never saw, the model was right {model['accuracy']:.1%} of the time; always naming the "
            f"largest class, {model['baselines']['majority']['accuracy']:.1%}. "
            "A prediction is a lead, not a finding: read the tweets."
        )


def _account(graph: Graph, account: Row) -> None:
    st.subheader("Selected account")
    names = (f"@{account['screen_name']}" if account["screen_name"] else None, account["name"], f"id {account['id']}")
    st.text(" · ".join(filter(None, names)))
    if account["description"]:
        st.text(account["description"])
    if account["prediction"]:
        label = account["label"] or "by nobody"
        st.text(f"Predicted {account['prediction']} ({account['confidence']:.1%}); labelled {label}")
    tweets = accounts.timeline(graph, account["id"], TWEETS_SHOWN)
    if not tweets:
        st.info("No file holds a tweet of this account.")
        return
    with st.container(height=440):
        for tweet in tweets:
            time = f"{tweet['time'][:16].replace('T', ' ')} UTC" if tweet["time"] else "Time unknown"
            st.caption(f"{time} · {tweet['kind']}")
            st.text(tweet["text"])
