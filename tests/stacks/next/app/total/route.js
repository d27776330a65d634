export function GET() {
  throw new Error("No price");
}
