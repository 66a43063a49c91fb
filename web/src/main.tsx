import { render } from "preact";
import "./theme/theme.css";
import "./ui/ui.css";
import { App } from "./app/App";

render(<App />, document.getElementById("app") ?? document.body);
