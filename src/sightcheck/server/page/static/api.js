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

// Gives the answer's JSON, or throws an Error whose message is for the person.
export async function post(route, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(route, { method: "POST", body, headers }).catch(() => {
      throw new Error("The service cannot be reached. Is it running?");
    });
    if (response.ok) return response.json();
    if (response.status !== 401) {
      const said = await response.json().catch(() => ({})); // a proxy's refusal is no JSON
      throw new Error(said.detail ?? `The service answered with status ${response.status}.`);
    }
    await askForToken(Boolean(token));
  }
}
