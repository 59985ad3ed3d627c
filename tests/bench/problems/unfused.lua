-- clip, with a kernel for each stage. The benchmark puts a copy of its template beside this file.
local template = require "clip"

template.name = "unfused_clip"
table.insert(template.constraints, function(p) return not p.fuse_kept end)
return template
