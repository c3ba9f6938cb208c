"""A real model's card, for tests that need one and no training."""

import json
from zipfile import ZipFile

from analytics.training.card import ModelCard
from cypher.serialise import from_json
from tests.samples import ROOT

with ZipFile(ROOT / "tests/stored/format-1.backup") as backup:
    CARD = from_json(ModelCard, json.loads(backup.read("models/bot/model.json")))
