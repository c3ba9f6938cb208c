"""The Streamlit app. Its pages call `cypher` and `analytics`, and hold no queries or statistics."""
