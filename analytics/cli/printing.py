"""Results as text for a terminal."""

from itertools import groupby
from textwrap import shorten
from typing import Any

from analytics.features.names import feature_name
from cypher.commands import show, show_table
from cypher.period import Period

GROUPS_SHOWN = 10
CONTACTS = {
    "mentions": "Mentions",
    "retweets": "Retweets",
    "friends": "Follows",
    "followers": "Followed by",
    "bio": "In the bio",
}


def show_results(results: list[dict[str, Any]]) -> None:
    """Results of one protocol, beside their baselines."""
    first = results[0]["baselines"]["majority"] | {key: results[0][key] for key in ("baselines", "protocol")}
    rows = {result["model"]: result for result in results}
    rows |= {"majority class": first["baselines"]["majority"], "one-split tree": first["baselines"]["stump"]}
    show(f"Protocol: {first['protocol']}\n")
    f1 = "Macro-F1" if first["f1_of"] == "macro" else f"F1 of {first['f1_of']}"
    show_table(
        ["Model", "Accuracy %", "95% interval", f"{f1} %", "MCC", "AUC", "Calibration error"],
        [
            (
                name,
                _percent(row, "accuracy"),
                " to ".join(f"{100 * end:.1f}" for end in row["accuracy_interval"]),
                _percent(row, "f1"),
                *(f"{row[score]:.3f}" for score in ("mcc", "auc", "calibration_error")),
            )
            if "lacks" not in row
            else (name, *"/" * 6)
            for name, row in rows.items()
        ],
    )
    for name, row in rows.items():
        if "lacks" in row:
            show(f"{name} needs {row['lacks']}.")
        if "scored" in row:
            show(f"{name} scores {row['scored']:,} of the labelled accounts; any other gets the largest class.")
    rows = {name: row for name, row in rows.items() if "lacks" not in row}
    show("")
    classes = list(dict.fromkeys(name for row in rows.values() for name in row["per_class"]))
    show_table(
        ["Precision / recall %", *classes],
        [(name, *(_pair(row["per_class"].get(each, {})) for each in classes)) for name, row in rows.items()],
    )
    if matched := [result for result in results if result["matched_by"]]:
        feature = matched[0]["matched_by"]
        show(
            f"\nOne feature, {feature} ({feature_name(feature)}), does about as well as "
            f"{', '.join(result['model'] for result in matched)}. Check whether the labels came from it."
        )


def _percent(row: dict[str, Any], score: str) -> str:
    return f"{100 * row[score]:.1f}" + (f" ± {100 * row[f'{score}_std']:.1f}" if f"{score}_std" in row else "")


def _pair(scores: dict[str, float | None]) -> str:
    return " / ".join(
        "-" if (share := scores.get(name)) is None else f"{100 * share:.1f}" for name in ("precision", "recall")
    )


def show_predicted(report: dict[str, Any], model: str) -> None:
    unknown = (
        f"; {report['unknown']:,} got none, since nothing that it uses is known of them" if report["unknown"] else ""
    )
    show(f"Model {model} scored {report['predicted']:,} accounts{unknown}.")


def show_reasons(found: dict[str, Any]) -> None:
    show(f"{_who(found)}: {found['prediction']}, with confidence {found['confidence']:.1%} (model {found['model']})")
    for feature in found["features"]:
        show(f"  {feature['effect']:+.2f}  {feature['reason']}")
    if found["terms"]:
        show(f"Terms: {', '.join(found['terms'])}")
    for name, heading in CONTACTS.items():
        if contacts := [_who(contact) for contact in found["contacts"] if contact["list"] == name]:
            show(f"{heading}: {', '.join(contacts)}")
    if found["neighbours"]:
        neighbours = (f"{_who(other)} ({', '.join(other['relations'])})" for other in found["neighbours"])
        show(f"Neighbours labelled {found['prediction']}: {', '.join(neighbours)}")


def _who(account: dict[str, Any]) -> str:
    return f"@{account['screen_name']}" if account["screen_name"] else account["id"]


def show_clusters(found: dict[str, Any]) -> None:
    clusters, settings = found["clusters"], found["settings"]
    show(
        f"{len(clusters):,} clusters hold {found['accounts']:,} accounts; "
        f"{found['isolated']:,} have no ties and no cluster."
    )
    if period := Period(settings["since"], settings["until"]):
        show(f"Only tweets from {period} count.")
    for cluster in clusters[:GROUPS_SHOWN]:
        show(f"\nCluster {cluster['cluster']}: {cluster['size']:,} accounts")
        lines = {"Central": list(map(_who, cluster["central"][:5]))}
        lines |= {key.title(): cluster[key][:6] for key in ("terms", "hashtags", "domains")}
        lines["Labels"] = [
            f"{count:,} {name}" for counts in cluster["labels"].values() for name, count in counts.items()
        ]
        for heading, items in lines.items():
            if items:
                show(f"  {heading:<10}{', '.join(items)}")
    if len(clusters) > GROUPS_SHOWN:
        show("\n--json has them all.")


def show_rings(found: dict[str, Any]) -> None:
    show(found["verdict"])
    left_out = found["left_out"]
    show(
        f"Used {found['posts']:,} posts. "
        f"Left out: {left_out['without_time']:,} without a time, {left_out['adverts']:,} adverts."
    )
    if found["rings"]:
        show("")
        rows = [
            (
                r["ring"],
                r["size"],
                ", ".join(r["kinds"]),
                r["observed"],
                round(r["expected"], 1),
                " ".join(map(_who, r["central"][:3])),
            )
            for r in found["rings"][:GROUPS_SHOWN]
        ]
        show_table(["Ring", "Accounts", "Kinds", "Together", "By chance", "Most involved"], rows)
        show("\n`analytics evidence --ring N` shows the posts; --json has every ring and member.")


def show_evidence(found: dict[str, Any]) -> None:
    show(f"{found['total']:,} joint actions beyond chance" + (":" if found["actions"] else "."))
    for action in found["actions"]:
        show(f"\n{action['posts'][0]['time']}  the same {action['kind']}  {action['item']}")
        for post in action["posts"]:
            show(f"  +{post['gap_seconds']:>3} s  {_post(post)}")
    for relation, ties in groupby(found.get("ties", ()), key=lambda tie: (tie["relation"], tie["total"])):
        show("\n{}: {:,}".format(*relation))
        for tie in ties:
            gap = "" if tie["gap_seconds"] is None else f"  [{tie['gap_seconds']:,} s from {tie['other_tweet']}]"
            show(f"  {tie['item'] + '  ' if tie['item'] else ''}{_post(tie)}{gap}")


def _post(post: dict[str, Any]) -> str:
    author = _who(post | {"id": post["account"]})
    return f"{author} ({post['tweet']}): {shorten(post['text'] or '', 100)}" if post["tweet"] else f"by {author}"


def show_audit(found: dict[str, Any]) -> None:
    among = "the collection" if found["cluster"] is None else f"cluster {found['cluster']}"
    show(
        f"Audit {found['audit']}, task {found['task']}: a random {found['size']:,} of the "
        f"{found['population']:,} accounts in {among} on {found['drawn_at'][:10]}. "
        f"Labelled: {found['labelled']:,}; skipped: {found['skipped']:,}."
    )
    if found["classes"]:
        headings = ["Share (95% interval)", "The model's precision", "Its recall"]
        rows = [(name, *map(say_estimate, row.values())) for name, row in found["classes"].items()]
        show_table(["Class", *headings[: len(rows[0]) - 1]], rows)
    if found["labelled"] < found["size"]:
        show(
            f"Fill in {found['sheet']} from the top, load it with "
            f"`ingest labels FILE --task {found['task']}`, and run this again."
        )


def say_estimate(found: dict[str, Any]) -> str:
    return "-" if found["share"] is None else "{:.1%} ({:.1%} to {:.1%})".format(found["share"], *found["interval"])


def show_news(news: dict[str, Any]) -> None:
    if not news:
        show("Everything is up to date.")
    if "relations" in news:
        show(
            "Edges: "
            + (
                ", ".join(f"{count:+,} {name}" for name, count in news["relations"].items() if count)
                or "as many as before"
            )
        )
    for task, found in news.get("predictions", {}).items():
        model = "a new model, since the labels changed" if found["retrained"] else "the same model"
        show(
            f"Predictions for {task}, by {model}: {found['new_accounts']:,} new, {found['changed_accounts']:,} changed"
        )
        for warning in found["warnings"]:
            show(f"  Warning: {warning}")
    for name in ("clusters", "rings"):
        if found := news.get(name):
            new, gone = (
                ", ".join(map(str, found[key][:20])) + " ..." * (len(found[key]) > 20) or "none"
                for key in ("new", "gone")
            )
            show(
                f"{name.title()}: new {new}; gone {gone}; {found['new_accounts']:,} accounts joined, "
                f"{found['changed_accounts']:,} moved"
            )


def say_agreement(found: dict[str, Any]) -> str:
    rule = "a strict majority" + f" with {found['rule']['agree']} votes or more" * (found["rule"]["agree"] > 1)
    kappa = "There is no kappa: it needs accounts with several votes, and two classes among those."
    if found["kappa"] is not None:
        kappa = f"Fleiss' kappa is {found['kappa']:.3f}, on the {found['compared']:,} accounts with several votes."
    return f"{found['agreed']:,} accounts have a label by {rule}, and {found['undecided']:,} are undecided. {kappa}"


def show_agreement(found: dict[str, Any]) -> None:
    show(say_agreement(found) + "\n")
    rows = [
        (
            name,
            each["labels"],
            each["unsure"],
            _share(each["agreement"]),
            each["questions"],
            _share(each["accuracy"]),
            "left out" * each["left_out"],
        )
        for name, each in found["annotators"].items()
    ]
    show_table(["Annotator", "Labels", "Unsure", "Agrees with others", "Test questions", "Right", ""], rows)


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def show_study(found: dict[str, Any]) -> None:
    show(f"Study {found['study']}, task {found['task']}. {found['method']}\n")
    cells = (
        ["/" if value is None else round(value, 4) if type(value) is float else value for value in row.values()]
        for row in found["rows"]
    )
    show_table(list(found["rows"][0]), cells)
