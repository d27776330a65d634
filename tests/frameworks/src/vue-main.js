import { createPinia } from "pinia";
import { createApp } from "vue";
import Shelf from "./Shelf.vue";

createApp(Shelf).use(createPinia()).mount("#app");
