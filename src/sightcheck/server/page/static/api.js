// Requests to the service. The token is asked for when the service wants one, and kept until the tab closes.
const dialog = document.getElementById("token");
const field = document.getElementById("token-text");

async function askForToken(refused) {
  const note = refused ? "The service refused that token." : "This service needs its token.";
  document.getElementById("token-note").textContent = note;
  if (!dialog.open) {
    field.value = dialog.returnValue = "";
    dialog.showModal();
  }
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (!dialog.returnValue) throw new Error("This service answers only with its token.");
  sessionStorage.setItem("token", field.value.trim());
}

export async function post(route, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return (await send("POST", route, body)).json();
}

// Gives the response, or throws an Error whose message is for the person. It is `passing` if a retry may work.
export async function send(method, route, body) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(route, { method, body, headers }).catch(() => {
      throw Object.assign(new Error("The service cannot be reached. Is it running?"), { passing: true });
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const said = await response.json().catch(() => ({})); // a proxy's refusal is no JSON
      const message = said.detail ?? `The service answered with status ${response.status}.`;
      throw Object.assign(new Error(message), { passing: response.status >= 502 || response.status === 429 });
    }
    await askForToken(Boolean(token));
  }
}
