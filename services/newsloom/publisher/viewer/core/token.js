// The access token: kept for this tab, or on this device if the reader asks.

const NAME = "newsloom.token";

export function savedToken() {
  return sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME) ?? "";
}

export function tokenLasts() {
  return localStorage.getItem(NAME) !== null;
}

/** Calls `listener` when another tab changes the token that this one uses. */
export function onTokenChange(listener) {
  addEventListener("storage", ({ key }) => {
    if (key === NAME && !sessionStorage.getItem(NAME)) listener();
  });
}

export function saveToken(token, lasting) {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
  if (token) (lasting ? localStorage : sessionStorage).setItem(NAME, token);
}
