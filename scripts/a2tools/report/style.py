"""The page's style sheet."""

STYLE_SHEET = """
:root { --ink: #1c2430; --muted: #5b6675; --rule: #e3e7ed; --accent: #1f66c1; color-scheme: light }
.pass { --strong: #17694a; --faint: #e4f5ec }
.caution { --strong: #8a5300; --faint: #fdf1d8 }
.fail { --strong: #a92323; --faint: #fde8e6 }
.note { --strong: var(--muted); --faint: #eef1f5 }
* { box-sizing: border-box }
body { margin: 0; background: #f5f7fa; color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
main { max-width: 1160px; margin: auto; padding: 32px 20px }
h1 { margin: 0; font-size: 30px; line-height: 1.2; overflow-wrap: anywhere }
h2 { margin: 0 0 12px; font-size: 18px }
p { margin: 8px 0 0; color: var(--muted); overflow-wrap: anywhere }
section { margin-top: 16px; padding: 20px 24px; background: white; border: 1px solid var(--rule);
  border-radius: 10px; min-width: 0; overflow-x: auto }
#verdict { margin: 20px 0 0; padding: 14px 20px; border-left: 5px solid var(--strong); border-radius: 6px;
  background: var(--faint); color: var(--strong); font-size: 17px; font-weight: 600 }
.tiles { display: flex; flex-wrap: wrap; gap: 12px; margin: 16px 0 0 }
.tiles div { flex: 1 1 auto; padding: 12px 16px; background: white; border: 1px solid var(--rule); border-radius: 10px }
.tiles dt { color: var(--muted); font-size: 13px }
.tiles dd { margin: 0; font-size: 21px; font-weight: 600 }
.grid { display: grid; gap: 8px 16px; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }
.grid.small { grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)) }
img { width: 100%; align-self: center; break-inside: avoid }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 7px 16px 7px 0; border-top: 1px solid var(--rule); text-align: left; vertical-align: baseline }
thead th { border: 0; color: var(--muted); font-size: 13px; font-weight: 500 }
td small { display: block; color: var(--muted); font-size: 13px }
#checks td:last-child, #cost td:first-child, #phases td { white-space: nowrap }
#phases td:last-child { width: 45%; padding-right: 0 }
.badge { padding: 2px 10px; border-radius: 10px; background: var(--faint); color: var(--strong); font-weight: 600 }
.bar { display: block; height: 10px; border-radius: 2px; background: var(--accent) }
pre { font-size: 13px; overflow-x: auto }
summary { cursor: pointer; font-weight: 600 }
@media (max-width: 600px) { section { padding: 14px } main { padding: 20px 10px } }
@media print { body { background: white } * { print-color-adjust: exact } }
"""
