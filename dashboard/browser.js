// What only the browser can do: follow links without losing the session, and remember who is labelling.
const NAME = "flocklens-name";

// Streamlit takes this for Back or Forward, and so draws what the address says.
function follow(address) {
  if (new URL(address, location).href !== location.href) history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
}

function onClick(event) {
  const link = event.target.closest('a.inner, a[data-testid="stPageLink-NavLink"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  follow(link.href);
}

// A tab holds a lock with its name while it is open, which tells a new tab whether several people share the browser.
let release;
function keep(name) {
  if (name !== (sessionStorage.getItem(NAME) ?? "")) {
    localStorage.setItem(NAME, name);
    document.querySelector('input[aria-label="Your name"]')?.blur(); // or a label's key would be typed into the name
  }
  sessionStorage.setItem(NAME, name);
  release?.();
  const open = new Promise((resolve) => (release = resolve));
  if (name) navigator.locks.request(NAME + name, { mode: "shared" }, () => open);
}

async function recall() {
  if (sessionStorage.getItem(NAME) === null) {
    const last = localStorage.getItem(NAME) ?? "";
    const { held } = await navigator.locks.query();
    sessionStorage.setItem(NAME, held.every((lock) => lock.name === NAME + last) ? last : "");
  }
  return sessionStorage.getItem(NAME);
}

export default function ({ data, setTriggerValue }) {
  if (data.attempt) {
    history.replaceState({}, "", location.pathname + data.query);
    recall().then((name) => setTriggerValue("hello", { name }));
  } else keep(data.name);
  if (data.leaving_for) follow(data.leaving_for);
  document.addEventListener("click", onClick, true);
  return () => document.removeEventListener("click", onClick, true);
}
