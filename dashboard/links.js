// Follow the app's own links as the Back button would, so that the page changes and the session stays.
if (!window.flocklensLinks) {
  window.flocklensLinks = true;
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a.inner");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
  });
}
