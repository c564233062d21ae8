const parts = JSON.parse(document.getElementById("data").textContent);
const pageOf = parts.students ? classPage : parts.program ? programPage : labPage;
showPage(pageOf(parts));
