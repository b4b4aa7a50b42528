import { render } from "preact";
import { App } from "./app";
import { checkSession } from "./state/session";
import "./styles/index.css";

render(<App />, document.body);
void checkSession();
