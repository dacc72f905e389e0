#!lua flags=allow-oom
-- Evaluates one Request (sets.py), and says what has changed since the worker last asked.
-- ARGV: the stamp that SQL has, the stamp that the worker has, the request as JSON, its bitmaps.
--
-- A node that is known to be small is worked out as a list of numbers, each checked against the
-- other sets. Any other becomes a bitmap. Nothing is worked out until something needs it.

local sets, meta, feed, vocabulary, scratch = unpack(KEYS)
local call, byte, band, rshift = redis.call, string.byte, bit.band, bit.rshift
local LARGE, MOST_UNPACKED = math.huge, 4000
redis.set_repl(redis.REPL_NONE)

local state = call('HMGET', meta, 'stamp', 'capacity', 'largest_set')
local stamp, capacity, largest_set = state[1], tonumber(state[2]), tonumber(state[3])
for i = 1, 2 do
  if not stamp or (ARGV[i] ~= stamp and #call('XRANGE', feed, ARGV[i], ARGV[i]) == 0) then
    return redis.error_reply('LOST')
  end
end
local changes = ARGV[2] == stamp and {} or call('XRANGE', feed, '(' .. ARGV[2], '+')
local request = cjson.decode(ARGV[3])
local few = 32 + capacity / 4096

local scratches = 0
local function new_key()
  scratches = scratches + 1
  return scratch .. scratches
end

-- Nodes: `size` is the most members that one can have, or LARGE.

local known = {}
local function node_of(set)
  local node = known[set]
  if node then return node end
  if type(set) == 'number' then
    node = node_of(request.shared[set])
  elseif type(set) == 'string' then
    local key = sets .. set
    local kind = call('TYPE', key).ok
    node = kind == 'string' and {bitmap = key, size = LARGE}
      or kind == 'set' and {set = key, size = call('SCARD', key)}
      or {list = {}, size = 0}
  elseif set[1] == 'rows' then
    node = {list = {unpack(set, 2)}, size = #set - 1}
  elseif set[1] == 'bits' then
    node = {bitmap = new_key(), size = LARGE}
    call('SET', node.bitmap, ARGV[3 + set[2]])
  elseif set[1] == 'prefix' then
    node = known['[' .. set[2]]
    if not node then
      local terms = call('ZRANGE', vocabulary, '[' .. set[2], '(' .. set[2] .. '\255', 'BYLEX')
      table.insert(terms, 1, 'or')
      node = node_of(terms)
      known['[' .. set[2]] = node
    end
  else
    local op = set[1]
    node = {op = op, size = op == 'or' and 0 or LARGE}
    for i = 2, #set do
      local child = node_of(set[i])
      if op == 'or' then
        if child.size > 0 then node[#node + 1], node.size = child, node.size + child.size end
      else
        node[#node + 1] = child
        if op == 'and' and child.size < node.size then
          node.size, node[1], node[#node] = child.size, child, node[1] -- The smallest leads.
          if node.size == 0 then break end
        end
      end
    end
    if op == 'or' and node.size > 4 * largest_set then node.size = LARGE end
    if #node == 1 and op ~= 'not' then node = node[1] end
  end
  known[set] = node
  return node
end

-- Lists

local list_of, mark

local function keep(node, numbers)
  local marked, kept = {}, {}
  mark(node, numbers, marked)
  for _, number in ipairs(numbers) do
    if marked[number] then kept[#kept + 1] = number end
  end
  return kept
end

local function keep_all(node, first, numbers)
  for i = first, #node do
    if #numbers == 0 then break end
    numbers = keep(node[i], numbers)
  end
  return numbers
end

-- Marks those of the numbers that are in the node, and perhaps other members too.
function mark(node, numbers, marked)
  local only_listed = node.list and not (node.set or node.bitmap)
  if only_listed or node.size <= #numbers or (node.set and #numbers > MOST_UNPACKED) then
    for _, number in ipairs(list_of(node)) do marked[number] = true end
  elseif node.set then
    for i, found in ipairs(call('SMISMEMBER', node.set, unpack(numbers))) do
      if found == 1 then marked[numbers[i]] = true end
    end
  elseif node.bitmap and #numbers < few and not node.bytes then
    for _, number in ipairs(numbers) do
      if call('GETBIT', node.bitmap, number) == 1 then marked[number] = true end
    end
  elseif node.bitmap then
    local bytes = node.bytes or call('GET', node.bitmap)
    node.bytes = bytes
    for _, number in ipairs(numbers) do
      local n = number + 0
      if band(byte(bytes, rshift(n, 3) + 1) or 0, rshift(128, band(n, 7))) > 0 then
        marked[number] = true
      end
    end
  elseif node.op == 'or' then
    for _, child in ipairs(node) do mark(child, numbers, marked) end
  elseif node.op == 'and' then
    for _, number in ipairs(keep_all(node, 1, numbers)) do marked[number] = true end
  else
    local inside = {}
    mark(node[1], numbers, inside)
    for _, number in ipairs(numbers) do
      if not inside[number] then marked[number] = true end
    end
  end
end

function list_of(node)
  if node.list then return node.list end
  if node.set then
    node.list = call('SMEMBERS', node.set)
  elseif node.op == 'and' then
    node.list = keep_all(node, 2, list_of(node[1]))
  else
    local list, seen = {}, {}
    for _, child in ipairs(node) do
      for _, number in ipairs(list_of(child)) do
        if not seen[number] then list[#list + 1], seen[number] = number, true end
      end
    end
    node.list = list
  end
  return node.list
end

-- Bitmaps

local function combine(op, key, operands)
  -- BITOP is only fast with up to 16 operands.
  call('BITOP', op, key, unpack(operands, 1, math.min(16, #operands)))
  for i = 17, #operands, 15 do
    call('BITOP', op, key, key, unpack(operands, i, math.min(i + 14, #operands)))
  end
end

local function bitmap_of(node)
  if node.bitmap then return node.bitmap end
  local key, large, small = new_key(), {}, {}
  for _, part in ipairs(node.size < LARGE and {node} or node) do
    if part.size == LARGE or (node.op == 'not') then
      large[#large + 1] = bitmap_of(part)
    else
      small[#small + 1] = part
    end
  end
  if node.op == 'not' then
    -- BITOP NOT would lose the rows past the end of a short bitmap.
    local everything = bitmap_of(node_of(request.everything))
    call('BITOP', 'AND', key, everything, large[1])
    call('BITOP', 'XOR', key, everything, key)
  elseif #large > 0 then
    combine(node.op, key, large)
  else
    call('SETBIT', key, capacity - 1, '0')
  end
  for _, part in ipairs(small) do
    for _, number in ipairs(list_of(part)) do call('SETBIT', key, number, '1') end
  end
  node.bitmap = key
  return key
end

-- Answers

local function count(node)
  if node.set then return node.size end
  return node.size < LARGE and #list_of(node) or call('BITCOUNT', bitmap_of(node))
end

local function shrink(node)
  local size = count(node)
  if node.size == LARGE and size < few then
    local list, number = {}, -1
    for i = 1, size do
      number = call('BITPOS', node.bitmap, '1', string.format('%d', number + 1), '-1', 'BIT')
      list[i] = string.format('%d', number)
    end
    node.list, node.size = list, size
  end
  return size
end

local function members(node)
  if node.size < LARGE then return {table.concat(list_of(node), ' ')} end
  return node.bytes or call('GET', bitmap_of(node))
end

-- For a few matches, a 1 or a 0 for each in each set. For more, the sets themselves.
local function ranks(matches)
  local size, answer = count(matches), {}
  if size < 2 then return '' end
  for _, set in ipairs(request.ranks) do
    if size < few then
      local marked = {}
      mark(node_of(set), list_of(matches), marked)
      for _, number in ipairs(matches.list) do answer[#answer + 1] = marked[number] and '1' or '0' end
    else
      answer[#answer + 1] = members(node_of(set))
    end
  end
  return size < few and table.concat(answer) or answer
end

local function answer()
  local found, counts = {}, {}
  for i, set in ipairs(request.sets) do
    shrink(node_of(set))
    found[i] = members(node_of(set))
  end
  for i, set in ipairs(request.counts) do counts[i] = count(node_of(set)) end
  return {stamp, changes, found, counts, request.ranks[1] and ranks(node_of(request.sets[1])) or ''}
end

local succeeded, result = pcall(answer)
for i = 1, scratches do call('DEL', scratch .. i) end
if not succeeded then error(result) end
return result
