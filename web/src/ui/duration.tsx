import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { Select } from "./form";
import { useInstant } from "./hooks";
import { FailureNotice } from "./notice";

interface DurationSettingProps {
  label: string;
  hint: string;
  /** The lengths on offer, in seconds. Zero stands for automatic. */
  usual: number[];
  seconds: number;
  save: (seconds: number) => Promise<unknown>;
}

export function DurationSetting({ label, hint, usual, seconds, save }: DurationSettingProps): ComponentChild {
  const time = useInstant(String(seconds), (value) => save(Number(value)));
  const options = [...new Set([...usual, seconds])]
    .sort((one, other) => one - other)
    .map((each) => ({
      value: String(each),
      label: each === 0 ? t().automatic : t().settings.duration(each),
    }));
  return (
    <>
      <Select label={label} hint={hint} options={options} to={time} />
      <FailureNotice failure={time.failure} />
    </>
  );
}
