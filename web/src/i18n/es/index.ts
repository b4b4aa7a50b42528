import { cards } from "./cards";
import { common } from "./common";
import { connecting } from "./connecting";
import { programs } from "./programs";
import { screens } from "./screens";

export const catalog = { ...common, ...cards, ...screens, ...connecting, ...programs };
