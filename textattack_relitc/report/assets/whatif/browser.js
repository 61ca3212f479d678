// The view as a page of the server. The token stays in the address, so that a reload keeps it.

showWhatIf(document.body, async (action, request) => {
  const token = new URLSearchParams(location.search).get("token");
  const options = { method: "POST", headers: { Authorization: `token ${token}` }, body: JSON.stringify(request) };
  const response = await fetch(`/api/${action}`, options);
  return response.ok ? response.json() : { error: await response.text() };
});
