<script>
  let count = $state(0);
  function fail() {
    return count.absent.field;
  }
</script>

<section>
  <p>Ready: {count}</p>
  <button onclick={() => count++}>Put</button>
  <button onclick={fail}>Fail</button>
</section>
