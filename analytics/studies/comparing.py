"""The studies that train models under several settings."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.splits import Split
from analytics.features.profile import PROPERTIES
from analytics.features.text import make_encoder
from analytics.models import twibot
from analytics.models.registry import expand
from analytics.models.twibot import features
from analytics.studies.inquiry import Inquiry, Setting
from analytics.training import scoring
from analytics.training.reliance import sources_of_rows
from cypher.errors import FlocklensError, Option
from cypher.schema import RELATION_NAMES

FEW_LABELS = (10.0, 10.0, 80.0)  # MGTAB's split for its tables 6, A6 and A7
MAX_DOMAINS = 8
MIN_LABELS_PER_DOMAIN = 20


def _few_labels(inquiry: Inquiry, name: str, data: partial[Dataset]) -> Setting:
    inquiry.method = f"Random 10:10:80 splits by group, {inquiry.seeds} seeds."
    return Setting(name, data, partial(splits.random_split, inquiry.task, FEW_LABELS))


def relations(inquiry: Inquiry) -> pd.DataFrame:
    """MGTAB's table 6: each relation alone, the paper's three combinations, and all relations together."""
    available = inquiry.data.relations_with_edges()
    if not available:
        raise FlocklensError("This export has no edges, so there are no relations to compare.")
    combined = (RELATION_NAMES[:2], RELATION_NAMES[2:5], (*RELATION_NAMES[:5], "hashtag"), available)
    choices = [(name,) for name in available] + [tuple(name for name in each if name in available) for each in combined]
    settings = [
        _few_labels(inquiry, " + ".join(each), partial(inquiry.data.with_relations, each))
        for each in dict.fromkeys(filter(None, choices))
    ]
    return inquiry.compare(settings, ("gcn", "botrgcn"))


def training_size(inquiry: Inquiry) -> pd.DataFrame:
    """MGTAB's figure 7 and TwiBot-20's figure 5. The training sets are nested, and the test set is fixed."""
    task = inquiry.task
    splits.check_labels(task)

    def split(tenths: int, seed: int) -> Split:
        test, val, *parts = splits.deal(task, task.labelled, [1] * 10, seed)
        return Split(np.concatenate(parts[:tenths]), val, test)

    inquiry.method = f"A tenth of the labelled groups each for validation and for the test, {inquiry.seeds} seeds."
    settings = [
        Setting(f"{10 * tenths}%", inquiry.data.with_relations, partial(split, tenths)) for tenths in range(1, 9)
    ]
    return inquiry.compare(settings, ("forest", "botrgcn", "default"))


def _only(data: Dataset, properties: bool, rest: np.ndarray) -> Dataset:
    """`data` with only these features. Models expect the 20 properties first, so unwanted ones become zeros."""
    x = np.hstack([data.x[:, : len(PROPERTIES)] * properties, rest], dtype=np.float32)
    users = data.users.drop(columns="description", errors="ignore")
    data = replace(data, manifest=replace(data.manifest, own_features=[]), targets=data.targets[:0])
    return replace(data, x=x, extra=0 * data.extra, users=users).with_relations()


def _check_reads_features(inquiry: Inquiry) -> None:
    if raw := [name for name in expand(inquiry.models) if name in twibot.BASELINES]:
        raise FlocklensError(f"{raw[0]} makes its own features, so this study can't vary them. Choose another model.")


def feature_sets(inquiry: Inquiry) -> pd.DataFrame:
    """Properties, text and both; and other papers' sets of properties, as in MGTAB's table A6."""
    _check_reads_features(inquiry)
    data, text = inquiry.data, inquiry.data.text
    has_profiles = bool(sources_of_rows(data)["profiles"].any())
    sets = {"properties": (True, text[:, :0])} if has_profiles else {}
    if text.any():
        sets |= {"text": (False, text), "properties and text": (True, text)}
    if data.own.size:
        sets |= {"own features": (False, data.own)} | ({"all": (True, data.x[:, len(PROPERTIES) :])} if sets else {})
    if has_profiles and "screen_name" in data.users:
        table = features.of_profiles(data)
        papers = {"BotRGCN's": features.BOTRGCN, "Yang's": features.YANG, "Kudugunta's": features.KUDUGUNTA}
        sets |= {f"{whose} properties": (False, features.standardised(table[names])) for whose, names in papers.items()}
    if not sets:
        raise FlocklensError("This export has neither profiles nor text, so there are no features to compare.")
    settings = [_few_labels(inquiry, name, partial(_only, data, *parts)) for name, parts in sets.items()]
    return inquiry.compare(settings, ("forest", "botrgcn"))


def encoders(inquiry: Inquiry) -> pd.DataFrame:
    """MGTAB's table A7, on the text vector alone."""
    _check_reads_features(inquiry)
    data, posts = inquiry.data, inquiry.data.folder / "posts.parquet"
    if not data.manifest.counts.posts:
        raise FlocklensError("This export has no tweets to encode.")

    def encoded(name: str) -> Dataset:
        vectors = make_encoder(name, inquiry.cache).fit(posts, len(data))
        # Mean embeddings share a large common part. Uncentred, they would all look alike to a kernel.
        return _only(data, False, vectors - vectors.mean(axis=0))

    settings = [
        _few_labels(inquiry, name, partial(encoded, name)) for name in inquiry.encoders or ("lsa", "labse-static")
    ]
    return inquiry.compare(settings, ("svm", "forest", "botrgcn"))


def domains(inquiry: Inquiry) -> pd.DataFrame:
    """TwiBot-20's figure 6: train on one domain, or on all, and test on each and on the others together."""
    data, task = inquiry.data, inquiry.task
    named = data.users.get("domain") if inquiry.domains is None else data.users["id"].map(inquiry.domains)
    member = pd.DataFrame() if named is None else named.fillna("").astype(str).str.get_dummies(",").astype(bool)
    largest = member[task.y >= 0].sum().nlargest(MAX_DOMAINS) if member.size else pd.Series(dtype=int)
    inside = {name: member[name].to_numpy() for name in largest.index[largest >= MIN_LABELS_PER_DOMAIN]}
    if len(inside) < 2:
        cause = f"This study needs two domains with {MIN_LABELS_PER_DOMAIN} labelled accounts each. Give "
        raise FlocklensError(cause, Option("by", "cluster"), ", or ", Option("accounts"), " with a column domain.")

    def split(within: np.ndarray, seed: int) -> Split:
        whole = splits.random_split(task, (60, 10, 30), seed)
        return Split(whole.train[within[whole.train]], whole.val[within[whole.val]], whole.test)

    def tests(within: np.ndarray, seed: int) -> dict[str, np.ndarray]:
        test = split(within, seed).test
        by_domain = {name: test[rows[test]] for name, rows in inside.items()}
        return by_domain | {"all others": test[~within[test]], "all": test}

    inquiry.method = f"Random 60:10:30 splits by group, {inquiry.seeds} seeds; training and validation use one domain."
    everything = inside | {"all": np.ones(len(data), bool)}
    settings = [
        Setting(name, data.with_relations, partial(split, rows), partial(tests, rows))
        for name, rows in everything.items()
    ]
    return inquiry.compare(settings, ("forest", "gcn"))


def transfer(inquiry: Inquiry) -> pd.DataFrame:
    """Train on one export and test on another. Accounts that are in both are left out of both."""
    if inquiry.other is None:
        raise FlocklensError("Name the export to test on with ", Option("to"), ".")
    data, other, task = inquiry.data.with_relations(), inquiry.other, inquiry.task
    theirs = other.task(task.name)
    numbers = np.append(pd.Index(task.classes).get_indexer(theirs.classes), -1)
    shared = other.users["id"].isin(data.users["id"]).to_numpy()
    theirs = replace(theirs, classes=task.classes, y=np.where(shared, -1, numbers[theirs.y]))
    own = np.flatnonzero((task.y >= 0) & ~data.users["id"].isin(other.users["id"]))
    if not (theirs.y >= 0).any() or len(set(task.y[own])) < 2:
        raise FlocklensError("Without the accounts that they share, too few labels are left in one of the two exports.")

    def test_data() -> tuple[Dataset, Task]:
        manifest = replace(data.manifest, relations=list(data.relations))
        return scoring.reencode_features(manifest, data.folder, other, inquiry.cache), theirs

    def split(seed: int) -> Split:
        train, val = splits.deal(task, own, [80, 20], seed)
        return Split(train, val, own[:0])

    inquiry.method = (
        f"Trained on 80% of {len(own):,} labelled accounts, and tested on {(theirs.y >= 0).sum():,}; "
        f"{shared.sum():,} shared accounts left out; {inquiry.seeds} seeds."
    )
    setting = Setting("transferred", lambda: data, split, lambda _: {"": theirs.labelled}, test_data)
    return inquiry.compare([setting], ("forest", "yang", "default"))
