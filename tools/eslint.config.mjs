// Only checks that the oldest supported browsers can run the code. Biome does the rest of the linting.
// tsconfig.json adds the members of objects: it knows ES2022, and the Web APIs of December 2022.
import css from "@eslint/css";
import compat from "eslint-plugin-compat";

const BROWSERS = ["safari 16.0", "ios_saf 16.0", "chrome 108", "edge 108", "firefox 108"];

// A browser that lacks one of these, or a part of it, only looks a little plainer.
const COSMETIC = [
  "accent-color",
  "field-sizing",
  "font-family",
  "forced-color-adjust",
  "outline",
  "overflow-anchor",
  "resize",
  "scrollbar-color",
  "scrollbar-width",
  "text-wrap",
];

// use-baseline reads neither the syntax of media queries nor the values of custom properties.
const UNGUARDED = ":not(Atrule[name=supports] *)";
const NEWER_COLOUR = String.raw`/\b(light-dark|color-mix|oklch|oklab|lch|lab|color)\x28|\x28from /`;

export default [
  {
    files: ["**/*.js"],
    languageOptions: { ecmaVersion: 2022 },
    plugins: { compat },
    settings: { browsers: BROWSERS, lintAllEsApis: true },
    rules: { "compat/compat": "error" },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      "css/use-baseline": ["error", { available: 2022, allowProperties: COSMETIC }],
      "no-restricted-syntax": [
        "error",
        { selector: "FeatureRange", message: "Safari 16.0 needs min-width or max-width." },
        { selector: `Raw[value=${NEWER_COLOUR}]${UNGUARDED}`, message: "Put this colour inside @supports." },
        { selector: "Rule Atrule, Rule Rule", message: "Nesting is newer than 2022." },
      ],
    },
  },
];
