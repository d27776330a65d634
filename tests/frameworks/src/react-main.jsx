import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Provider } from "react-redux";
import { Bag } from "./Bag.jsx";
import { Member } from "./Member.jsx";
import { store } from "./stores.js";

createRoot(document.getElementById("app")).render(
  <StrictMode>
    <Provider store={store}>
      <QueryClientProvider client={new QueryClient()}>
        <Bag owner="guest" />
        <Member />
      </QueryClientProvider>
    </Provider>
  </StrictMode>,
);
