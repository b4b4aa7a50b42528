import type { ComponentChild } from "preact";
import type { SetupReport } from "../api/types";
import { t } from "../i18n";
import { FileDiff } from "../text/diff";
import { Name } from "../text/long-text";
import { Notice, ServerWords } from "../ui/notice";

/** The servers that stay in their program, and why. */
export function LeftBehind({ left }: Pick<SetupReport, "left">): ComponentChild {
  return left.map(({ name, why }) => (
    <Notice key={name} tone="caution">
      <p>
        {t().clients.left(
          <strong>
            <Name text={name} />
          </strong>,
        )}
      </p>
      <ServerWords text={why} />
    </Notice>
  ));
}

export function FileChanges({ of: { changes, left } }: { of: SetupReport }): ComponentChild {
  return (
    <>
      <LeftBehind left={left} />
      {changes.length === 0 && <p class="muted">{t().clients.noChange}</p>}
      {changes.map(({ file, diff }) => (
        <FileDiff key={file} file={file} diff={diff} />
      ))}
    </>
  );
}
