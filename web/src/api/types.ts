import type { components } from "./schema";

type Schemas = components["schemas"];

export type Agent = Schemas["Agent"];
export type Candidate = Schemas["Candidate"];
export type Card = Schemas["Card"];
export type Client = Schemas["Client"];
export type Condition = Schemas["Condition"];
export type Connector = Schemas["Connector"];
export type ConnectorEdit = Schemas["ConnectorEdit"];
export type ConnectorDetail = Schemas["ConnectorDetail"];
export type Host = Schemas["HostView"];
export type Imported = Schemas["Imported"];
export type Line = Schemas["Line"];
export type NewConnectors = Schemas["Notice"];
export type Preview = Schemas["Preview"];
export type Problem = Schemas["Error"];
export type Project = Schemas["Project"];
export type Revocation = Schemas["Revocation"];
export type Rule = Schemas["Rule"];
export type Server = Schemas["Server"];
export type ServerEvent = Schemas["Event"];
export type Settings = Schemas["Settings"];
export type SetupReport = Schemas["SetupReport"];

export type Call = Card["calls"][number];
export type Effect = Call["effect"];
export type Finding = Client["findings"][number];
export type Lent = Host["connectors"][number];
export type Offer = Card["offers"][number];
export type Outcome = Call["outcome"];
export type Reason = Card["reason"];
export type SignIn = NonNullable<Connector["sign_in"]>;
export type Tool = ConnectorDetail["tools"][number];
