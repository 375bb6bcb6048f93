import assert from "node:assert/strict";
import test from "node:test";
import { label } from "./label.mjs";

test("shows two decimals", () => assert.equal(label(1250), "€12.50"));
