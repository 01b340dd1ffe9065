// Calling the server, which needs the token from the page's address.

const byId = (id) => document.getElementById(id);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const TOKEN = new URLSearchParams(location.search).get("token");
const REFUSALS = {
  403: "The program has been started again. Open the new address that it printed.",
  410: "This result is no longer kept, because of work in another tab. Ask for it again.",
  413: "It is too large.",
};

async function call(method, path, query = {}, body = undefined) {
  const address = `${path}?${new URLSearchParams({ ...query, token: TOKEN })}`;
  const response = await fetch(address, { method, body }).catch(() => {
    throw new Error("The program has stopped. Start it again with “headsup app”.");
  });
  if (response.ok) return response;
  const said = response.status === 422 ? (await response.json()).problem : REFUSALS[response.status];
  throw new Error(said ?? `The program could not do this (error ${response.status}).`);
}

const callForJson = async (...request) => (await call(...request)).json();

// The commands' messages, in the page's terms.
const REWORDINGS = [
  [/^No record can be \w+\. /, "Nothing could be analysed. "],
  [/No small model ships for .*/, "The fast parser does not know it. Choose the most accurate one under Settings, or another language."],
  [/Parse the text again with a labelled model .*/, "Give the text itself, and not its trees."],
  [/(?<=in )the language '([a-z]{2,3})'/, (_, code) => languageName(code)],
];
const reworded = (message) => REWORDINGS.reduce((text, change) => text.replace(...change), message);

function complain(error) {
  byId("working").hidden = true;
  byId("problem").textContent = error.message;
  bringIntoView(byId("problem"));
}
addEventListener("unhandledrejection", (event) => (complain(event.reason), event.preventDefault()));
