import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The first versions with light-dark(), on which the colour tokens rest.
    target: ["chrome123", "firefox121", "safari17.5"],
    modulePreload: false,
  },
});
