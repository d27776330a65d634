<script setup>
import { defineStore } from "pinia";
import { ref } from "vue";

const shelf = defineStore("shelf", { state: () => ({ goods: [] }), getters: { weight: (state) => 3 * state.goods.length } })();
const note = ref("local");
function fail() {
  return shelf.absent.field;
}
</script>

<template>
  <section>
    <p>Ready: {{ shelf.goods.length }}, {{ note }}</p>
    <button @click="shelf.goods.push('pear')">Put</button>
    <button @click="fail">Fail</button>
  </section>
</template>
