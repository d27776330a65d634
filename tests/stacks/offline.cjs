// Next's development server asks the registry for its latest version. Tests talk only to loopback.
const fetchAnywhere = globalThis.fetch;
globalThis.fetch = (resource, options) => {
  const { hostname } = new URL(resource.url ?? resource);
  return ["", "localhost", "127.0.0.1"].includes(hostname) ? fetchAnywhere(resource, options) : Promise.reject(new TypeError("offline"));
};
