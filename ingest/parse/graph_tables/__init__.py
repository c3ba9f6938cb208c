"""Chooses the columns of an edge list or of a table of features. The user has said which of the two a table is."""

from ingest.files.tables import Table
from ingest.options import Options
from ingest.parse.graph_tables import edges, features
from ingest.parse.graph_tables.sample import Unfit
from ingest.parse.recognising import Recognised
from ingest.readers import layouts


def recognise(table: Table, options: Options) -> Recognised:
    try:
        if options.relation:
            layout, remarks = edges.choose(table, options.relation, options.columns)
        else:
            layout, remarks = features.choose(table, options.columns)
    except Unfit as unfit:
        return Recognised(refusal=unfit.message)
    return Recognised(layouts.checked(layout, table, options), bool(options.columns), remarks)
