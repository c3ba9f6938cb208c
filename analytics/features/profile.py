"""MGTAB's 20 profile properties (Shi et al., table A5), and their scaler."""

import numpy as np
import pandas as pd
import pyarrow as pa

from analytics.features.encoding import Scaler
from cypher.schema import PROFILE_FLAGS
from ingest.feature_names import MGTAB_PROPERTIES

COUNTS = ("followers_count", "friends_count", "statuses_count", "listed_count", "favourites_count")
# The colours of real profiles that have `default_profile` set. Twitter changed the background once.
DEFAULT_COLOURS = {
    "profile_background_color": ("C0DEED", "F5F8FA"),
    "profile_sidebar_fill_color": ("DDEEF6",),
    "profile_sidebar_border_color": ("C0DEED",),
}
# The unscaled profile, as users.parquet holds it.
COLUMNS = {
    **dict.fromkeys(("id", "screen_name", "name", "description", "location", "url", "domain"), pa.string()),
    **dict.fromkeys(("created_at", "observed_at"), pa.timestamp("ms", "UTC")),
    **dict.fromkeys(COUNTS, pa.int64()),
    **dict.fromkeys(("has_profile", *PROFILE_FLAGS), pa.bool_()),
    **dict.fromkeys((*DEFAULT_COLOURS, "profile_background_image_url"), pa.string()),
}

PROPERTIES = MGTAB_PROPERTIES


# Published with MGTAB, for its labelled accounts.
MGTAB_SCALER: Scaler = {
    "followers_count": [0, 25.572674],
    "listed_count": [0, 17.675406],
    "statuses_count": [0, 20.386231],
    "friends_count": [0, 21.029877],
    "favourites_count": [0, 19.711042],
    "created_at": [36.553529, 51.711108],
    "screen_name_length": [3, 15],
    "name_length": [1, 50],
    "description_length": [0, 204],
    "followers_friends_ratio": [0, 11.169299],
}
NUMERIC = tuple(MGTAB_SCALER)


def numbers(column: pd.Series) -> np.ndarray:
    """A column as floats, with NaN for what is missing. Times are days since 1970."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = (column - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return column.astype("Float64").to_numpy(np.float64, na_value=np.nan)


def properties(users: pd.DataFrame) -> pd.DataFrame:
    """The 20 properties before scaling, with NaN for what is missing."""
    found = {name: np.log2(1 + numbers(users[name])) for name in COUNTS}
    found |= {name: numbers(users[name]) for name in PROFILE_FLAGS}
    found |= {f"{name}_length": numbers(users[name].str.len()) for name in ("screen_name", "name", "description")}
    found["created_at"] = numbers(users["created_at"]) / 365.25
    ratio = numbers(users["followers_count"]) / np.maximum(numbers(users["friends_count"]), 1)
    found["followers_friends_ratio"] = np.log2(1 + ratio)
    for name, defaults in DEFAULT_COLOURS.items():
        found[f"default_{name}"] = np.where(users[name].isna(), np.nan, users[name].str.upper().isin(defaults))
    # These two are null in the source when they are not set, so other fields tell "none" from "not known".
    found["has_url"] = np.where(numbers(users["has_profile"]) == 1, users["url"].notna(), np.nan)
    image = users["profile_background_image_url"].notna()
    found["profile_background_image_url"] = np.where(image | users["profile_background_color"].notna(), image, np.nan)
    return pd.DataFrame({name: found[name] for name in PROPERTIES})


def fit_scaler(unscaled: pd.DataFrame) -> Scaler:
    limits = unscaled[list(NUMERIC)].agg(["min", "max"]).fillna(0)
    return {name: limits[name].tolist() for name in NUMERIC}


def scale(unscaled: pd.DataFrame, scaler: Scaler) -> np.ndarray:
    """Scale every property to the range 0 to 1. A missing value is 0."""
    scaled = unscaled.copy()
    for name, (least, greatest) in scaler.items():
        scaled[name] = ((scaled[name] - least) / (greatest - least or 1)).clip(0, 1)
    return scaled.fillna(0).to_numpy(np.float32)
