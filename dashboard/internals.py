"""All use of Streamlit's internals. Check this module when raising Streamlit's version."""

from typing import Any

from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx


def is_history_navigation() -> bool:
    """Whether this run was caused by Back, Forward or a link."""
    run = get_script_run_ctx()
    return bool(run and run.is_history_navigation)


def is_in_callback() -> bool:
    run = get_script_run_ctx()
    return bool(run and run.script_requests and not run.has_script_started)


def request_rerun() -> None:
    """For the handler of a callback's error, where Streamlit allows no `st.rerun`."""
    run: Any = get_script_run_ctx()
    run.script_requests.request_rerun(RerunData(query_string=run.query_string, page_script_hash=run.page_script_hash))


def drop_upload(file_id: str) -> None:
    """Free an uploaded file, which Streamlit would hold in memory until the tab is closed."""
    run: Any = get_script_run_ctx()
    run.uploaded_file_mgr.remove_file(run.session_id, file_id)
