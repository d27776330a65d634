export default function About() {
  return <h1>About these notes</h1>;
}
