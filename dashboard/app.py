"""The script that Streamlit runs for every view."""

import streamlit as st

from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.project import Project
from dashboard import overview

st.set_page_config(page_title="Flocklens", layout="wide")
try:
    with Graph(Project()) as graph:
        overview.show(graph)
except FlocklensError as error:
    st.error("The graph can't be read.")
    st.text(str(error))
