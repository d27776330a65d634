"""How to write a query, a predicate and an action's arguments, in as few tokens as will do."""

QUERY = (
    "A query is any of {role,name,text,label,placeholder,testid,alt,component,css,scope,nth}; "
    "name, label and placeholder match whole, text is a substring."
)

ACTION_ARGS = (
    "args: fill,select {value}; type {text}; press {text:'Enter',modifiers}; upload {path}; drag {target|toRef}; "
    "scroll {x,y}; any: dialog:'accept', promptText, confirmDangerous (for delete, pay and the like)."
)

PREDICATE = (
    "A predicate is {kind,...}: "
    "net {method,urlContains,status,ok,count (exact),bodyContains,bodyMatches,requestBodyMatches:{'a.b':1}}; "
    "text {contains,scope,absent}; element {query,state:visible|hidden|enabled|disabled|checked|usable,absent,count}; "
    "console {level,contains,absent}; route {pathname|contains}; "
    "state {path,store,equals|satisfies:{property:changed|increased|...}}; storage {area,key,equals}; signal {name}; "
    "allOf|anyOf {predicates}; not {predicate}. Add transient:true for a brief toast or spinner. "
    "reticle_tools {names} has more kinds. Example: "
    '{"kind":"allOf","predicates":[{"kind":"net","method":"POST","urlContains":"/api/save","count":1},'
    '{"kind":"text","contains":"Saved"},{"kind":"console","level":"error","absent":true}]}'
)

MATCHERS = (
    'equals, count and the values of a ...Matches object take a literal, "*" (exists), or an object of '
    "$gt $gte $lt $lte $contains $length. Keys of a ...Matches object, and paths, are dotted."
)
