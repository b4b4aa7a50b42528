import { cards } from "./cards";
import { common } from "./common";
import { screens } from "./screens";

export const catalog = { ...common, ...cards, ...screens };
