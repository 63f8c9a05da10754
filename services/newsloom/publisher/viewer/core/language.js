// The reader's language: the one chosen in the masthead, and then the browser's own.
const CHOICE = "newsloom.language";
const names = new Intl.DisplayNames(["en"], { type: "language" });

export const chosenLanguage = () => localStorage.getItem(CHOICE) ?? "";
export const chooseLanguage = (code) => localStorage.setItem(CHOICE, code);
export const readerLanguages = () => [chosenLanguage(), ...navigator.languages].filter(Boolean);

export function languageName(code) {
  try {
    return names.of(code);
  } catch {
    return code; // a feed may declare anything
  }
}
