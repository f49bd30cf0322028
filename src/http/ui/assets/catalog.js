// The pages work without this script. It adds results as you type, copying, and the map's highlight.

const TYPING_PAUSE_MS = 200;

/**
 * Sends a form as the browser would, and gives the page that comes back.
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 * @returns {Promise<Document>}
 */
async function send(form, signal) {
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (value !== "" || form.method === "post") fields.append(name, String(value));
  }
  // An address with a password in it cannot be fetched, and `location.href` has none.
  const address = new URL(location.href);
  /** @type {RequestInit} */
  let request = { signal, method: "post", body: fields };
  if (form.method === "get") {
    address.search = fields.toString();
    history.replaceState(null, "", address.search || address.pathname);
    request = { signal };
  }
  const response = await fetch(address, request);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function alertOf(text) {
  const banner = document.createElement("p");
  return Object.assign(banner, { className: "banner bad", role: "alert", textContent: text });
}

/**
 * Keeps the part of the page that a form names up to date with the form.
 * @param {HTMLFormElement} form
 */
function enliven(form) {
  const results = document.getElementById(form.dataset.results ?? "");
  if (!results) return;
  let underWay = new AbortController();
  let timer = 0;

  const refresh = async () => {
    clearTimeout(timer);
    underWay.abort();
    underWay = new AbortController();
    const { signal } = underWay;
    results.ariaBusy = "true";
    try {
      const page = await send(form, signal);
      const fault = page.getElementById("fault")?.textContent ?? "The server refused the request.";
      results.replaceChildren(...(page.getElementById(results.id)?.childNodes ?? [alertOf(fault)]));
      revealFirstRemark(results);
    } catch {
      if (signal.aborted) return;
      results.replaceChildren(alertOf("The server cannot be reached."));
    }
    results.ariaBusy = null;
  };

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    refresh();
  });
}

/**
 * Scrolls a listing to its first remark, and leaves the page where it is.
 * @param {HTMLElement} within
 */
function revealFirstRemark(within) {
  const line = within.querySelector(".flagged");
  if (line instanceof HTMLElement) line.parentElement?.scrollTo({ top: line.offsetTop - 80 });
}

/** @param {HTMLButtonElement} button */
function offerCopy(button) {
  const source = document.getElementById(button.dataset.copy ?? "");
  if (!source) return;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // A page that came over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(source);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => button.replaceChildren("Copy"));
}

/**
 * Lights up the node of a map that is pointed at, with its neighbours.
 * @param {Event} event
 */
function highlight({ target }) {
  if (!(target instanceof Element)) return;
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  const node = target.closest("[data-node]")?.getAttribute("data-node");
  const map = target.closest("svg");
  if (!node || !map) return;
  map.querySelector(`[data-node="${node}"]`)?.classList.add("lit");
  for (const edge of map.querySelectorAll(`[data-ends~="${node}"]`)) {
    edge.classList.add("lit");
    for (const end of edge.getAttribute("data-ends")?.split(" ") ?? []) {
      map.querySelector(`[data-node="${end}"]`)?.classList.add("lit");
    }
  }
}

/** @param {KeyboardEvent} event */
function searchOnSlash(event) {
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && box instanceof HTMLElement && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
}

const server = new URL(document.documentElement.dataset.root ?? "", location.href);
for (const command of document.querySelectorAll("[data-server]")) {
  command.textContent = (command.textContent ?? "").replace("$EVENTRY_URL/", () => server.href);
}
// On a phone only a part of a map fits, and the events are in its middle.
for (const map of document.querySelectorAll(".diagram")) {
  map.scrollLeft = (map.scrollWidth - map.clientWidth) / 2;
}
for (const form of document.forms) enliven(form);
for (const button of document.querySelectorAll("button")) offerCopy(button);
document.addEventListener("pointerover", highlight);
document.addEventListener("focusin", highlight);
document.addEventListener("keydown", searchOnSlash);
