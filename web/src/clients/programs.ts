/** Other programs' names, which are the same in every language. */
export const PROGRAM_NAMES = {
  claude: "Claude Code",
  codex: "Codex",
  claude_desktop: "Claude Desktop",
  cursor: "Cursor",
  vscode: "VS Code",
  gemini: "Gemini CLI",
  windsurf: "Windsurf",
};
