answerers.title = () => ({ found: true, value: document.title });
