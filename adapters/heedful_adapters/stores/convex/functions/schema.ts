import { defineSchema } from "convex/server";
import { heedfulTables } from "./heedfulTables";

export default defineSchema({
  ...heedfulTables,
});
