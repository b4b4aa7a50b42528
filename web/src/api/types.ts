import type { components } from "./schema";

type Schemas = components["schemas"];

export type Agent = Schemas["Agent"];
export type Card = Schemas["Card"];
export type Condition = Schemas["Condition"];
export type Connector = Schemas["Connector"];
export type ConnectorDetail = Schemas["ConnectorDetail"];
export type Line = Schemas["Line"];
export type Problem = Schemas["Error"];
export type Rule = Schemas["Rule"];
export type Server = Schemas["Server"];
export type ServerEvent = Schemas["Event"];
export type Settings = Schemas["Settings"];

export type Call = Card["calls"][number];
export type Effect = Call["effect"];
export type Offer = Card["offers"][number];
export type Outcome = Call["outcome"];
export type Reason = Card["reason"];
export type Tool = ConnectorDetail["tools"][number];
