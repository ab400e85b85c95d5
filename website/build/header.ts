/** The header of every page, with the search dialog. `root` is the way from the page to the site's root. */
export const headerOf = (root: string, isManual = false): string => `
<header class="site-header">
  <a class="skip" href="#">Skip to the content</a>
  <a class="site-name" href="${root}index.html" aria-label="Brooklet, home">${LOGO}<span>Brooklet</span></a>
  <nav aria-label="Site">
    <a href="${root}manual/index.html"${isManual ? ` aria-current="true"` : ""}>Manual</a>
    <a href="${root}index.html#demos">Demos</a>
    <a href="${root}demo.html?name=playground">Playground</a>
  </nav>
  <button type="button" class="search-button" aria-label="Search the manual" aria-haspopup="dialog" aria-keyshortcuts="/">
    ${LENS}<span>Search</span><kbd>/</kbd>
  </button>
  <dialog class="search" aria-label="Search the manual">
    <div class="search-field">
      ${LENS}
      <input type="search" placeholder="A function or a topic" aria-label="Search the manual" autocomplete="off" autocapitalize="off" spellcheck="false">
      <button type="button">Close</button>
    </div>
    <p role="status"></p>
    <ul></ul>
  </dialog>
</header>`;

const TRIANGLES = `<path fill="#269eff" d="M12 2l5.5 9.5h-11z"/><path fill="#995eff" d="M6 12.5l5.5 9.5h-11z"/><path fill="#ff6673" d="M18 12.5l5.5 9.5h-11z"/>`;
const LOGO = `<svg viewBox="0 0 24 24" width="22" height="22" aria-hidden="true">${TRIANGLES}</svg>`;
const LENS = `<svg viewBox="0 0 24 24" width="17" height="17" fill="none" stroke="currentColor" stroke-width="2.2" stroke-linecap="round" aria-hidden="true"><circle cx="10.5" cy="10.5" r="7"/><path d="M16 16l5 5"/></svg>`;

export const ICON = `<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">${TRIANGLES}</svg>`,
)}">`;
