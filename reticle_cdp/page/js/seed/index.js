// Fills a fresh context's web storage, before the app's first script runs on that origin.

const api = undefined;

if (location.origin === config.origin) {
  for (const [key, value] of Object.entries(config.local)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(config.session)) sessionStorage.setItem(key, value);
}
