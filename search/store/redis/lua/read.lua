#!lua flags=allow-oom
-- Evaluates one Request (sets.py), and says what has changed since the worker last asked.
-- ARGV: the revision that SQL has, the revision that the worker has, the request as JSON, its bitmaps.
--
-- A node that is known to be small is worked out as a list of numbers, each checked against the
-- other sets. Any other becomes a bitmap. Nothing is worked out until something needs it.

local sets, meta, feed, buckets, scratch = unpack(KEYS)
local call, byte, find, band, rshift = redis.call, string.byte, string.find, bit.band, bit.rshift
local LARGE, MOST_UNPACKED = math.huge, 4000
redis.set_repl(redis.REPL_NONE)

local state = call('HMGET', meta, 'revision', 'capacity', 'largest_set', 'confirmed')
local revision, capacity, largest_set = state[1], tonumber(state[2]), tonumber(state[3])
local confirmed = state[4] or ''
for i = 1, 2 do
  if not revision or (ARGV[i] ~= revision and #call('XRANGE', feed, ARGV[i], ARGV[i]) == 0) then
    return redis.error_reply('LOST')
  end
end
local request = cjson.decode(ARGV[3])
local changes = ARGV[2] == revision and {}
  or call('XRANGE', feed, '(' .. ARGV[2], '+', 'COUNT', request.most_changes)
if #changes > 0 and changes[#changes][1] ~= revision then
  return {revision, confirmed, changes, {}, {}, ''}
end
-- So many rows are quicker to test one by one than by fetching a bitmap, of which Lua hashes
-- every byte. The ceiling keeps BITFIELD's arguments within what `unpack` can take.
local few = math.min(32 + capacity / 4096, 300)

local scratches = 0
local function new_key()
  scratches = scratches + 1
  return scratch .. scratches
end

-- Nodes: `size` is the most members that one can have, or LARGE.

local function bucket_of(term)
  return call('ZRANGE', buckets, '[' .. term, '-', 'BYLEX', 'REV', 'LIMIT', '0', '1')[1]
end

local function unpack_into(list, seen, packed)
  for number in packed:gmatch('%d+') do
    if not seen[number] then list[#list + 1], seen[number] = number, true end
  end
  return list
end

-- The union of the terms with one start, which are in a run of buckets.
local function starting_with(start)
  local list, seen = {}, {}
  local union = {'or', {'list', list}}
  for _, name in ipairs(call('ZRANGE', buckets, '[' .. bucket_of(start), '(' .. start .. '\255', 'BYLEX')) do
    local fields = call('HGETALL', buckets .. name)
    for i = 1, #fields, 2 do
      if find(fields[i], start, 1, true) == 1 then
        local packed = fields[i + 1]
        if packed == '' then union[#union + 1] = fields[i] else unpack_into(list, seen, packed) end
      end
    end
  end
  return union
end

local NOTHING = {list = {}, size = 0}
local function packed_node(term)
  local packed = find(term, '^[wW]') and call('HGET', buckets .. bucket_of(term), term)
  if not packed then return NOTHING end
  local list = unpack_into({}, {}, packed)
  return {list = list, size = #list}
end

local known = {}
local function node_of(set)
  local node = known[set]
  if node then return node end
  if type(set) == 'number' then
    node = node_of(request.shared[set])
  elseif type(set) == 'string' then
    local key = sets .. set
    local kind = call('TYPE', key).ok
    node = kind == 'string' and {bitmap = key, stored = true, size = LARGE}
      or kind == 'set' and {set = key, size = call('SCARD', key)}
      or packed_node(set)
  elseif set[1] == 'list' then
    node = {list = set[2], size = #set[2]}
  elseif set[1] == 'bits' then
    node = {bitmap = new_key(), size = LARGE}
    call('SET', node.bitmap, ARGV[3 + set[2]])
  elseif set[1] == 'prefix' then
    local name = ' ' .. set[2]
    node = known[name] or node_of(starting_with(set[2]))
    known[name] = node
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
    if node.size == 0 then node = NOTHING elseif #node == 1 and op ~= 'not' then node = node[1] end
  end
  known[set] = node
  return node
end

-- Lists

local list_of, flags, bitmap_of

local function fetch(node)
  node.bytes = node.bytes or call('GET', bitmap_of(node))
  return node.bytes
end

local function keep(node, numbers)
  local found, kept = flags(node, numbers), {}
  for place = 1, #numbers do
    if found[place] == 1 then kept[#kept + 1] = numbers[place] end
  end
  return #kept < #numbers and kept or numbers
end

local function keep_all(node, first, numbers)
  for i = first, #node do
    if #numbers == 0 then break end
    numbers = keep(node[i], numbers)
  end
  return numbers
end

local function flag_members(list, numbers, found)
  if #list == 0 then return end
  if not numbers.places then
    numbers.places = {}
    for place = 1, #numbers do numbers.places[numbers[place]] = place end
  end
  for i = 1, #list do
    local place = numbers.places[list[i]]
    if place then found[place] = 1 end
  end
end

local function bits(node, numbers)
  node.tested = (node.tested or 0) + #numbers
  if node.tested < 4 * few then
    if not numbers.fields then
      local fields = {}
      for i = 1, #numbers do
        fields[3 * i - 2], fields[3 * i - 1], fields[3 * i] = 'GET', 'u1', numbers[i]
      end
      numbers.fields = fields
    end
    return call('BITFIELD_RO', node.bitmap, unpack(numbers.fields))
  end
  local bytes, found = fetch(node), {}
  for place = 1, #numbers do
    local n = numbers[place] + 0
    found[place] = band(rshift(byte(bytes, rshift(n, 3) + 1) or 0, 7 - band(n, 7)), 1)
  end
  return found
end

local function is_quicker_to_list(node, numbers)
  if node.set then return 2 * node.size < #numbers or #numbers > MOST_UNPACKED end
  return not node.bitmap and (node.list or node.size < #numbers)
end

-- For each of the numbers, 1 if it is in the node, and otherwise 0.
function flags(node, numbers)
  local listed = is_quicker_to_list(node, numbers)
  if not listed and node.set then return call('SMISMEMBER', node.set, unpack(numbers)) end
  -- Making a bitmap of several takes about as long as testing a few numbers against each.
  if node.size == LARGE and not node.bitmap then
    node.tested = (node.tested or 0) + #numbers
    if 4 * node.tested > few then bitmap_of(node) end
  end
  if node.bitmap then return bits(node, numbers) end
  local found = {}
  for place = 1, #numbers do found[place] = 0 end
  if listed then
    flag_members(list_of(node), numbers, found)
  elseif node.op == 'and' then
    flag_members(keep_all(node, 1, numbers), numbers, found)
  elseif node.op == 'not' then
    local inside = flags(node[1], numbers)
    for place = 1, #numbers do found[place] = 1 - inside[place] end
  else
    for _, child in ipairs(node) do
      if is_quicker_to_list(child, numbers) then
        flag_members(list_of(child), numbers, found)
      else
        local inside = flags(child, numbers)
        for place = 1, #numbers do
          if inside[place] == 1 then found[place] = 1 end
        end
      end
    end
  end
  return found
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

function bitmap_of(node)
  if node.bitmap then return node.bitmap end
  local key, large, small = new_key(), {}, {}
  for _, part in ipairs(node.size < LARGE and {node} or node) do
    if part.bitmap or part.size == LARGE or node.op == 'not' then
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
  node.count = node.count or node.set and node.size or node.size < LARGE and #list_of(node)
    or call('BITCOUNT', bitmap_of(node))
  return node.count
end

local function shrink(node)
  local size = count(node)
  if node.size == LARGE and size <= few then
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
  return fetch(node)
end

-- A set, at least as far as the matches go. The worker fetches stored bitmaps for itself.
local function parts(node, matches)
  local answer, numbers = {'', ''}, {}
  local function add(part)
    if part.stored then
      answer[#answer + 1] = part.bitmap
    elseif part.op == 'or' then
      for _, child in ipairs(part) do add(child) end
    elseif part.size < LARGE then
      local list = matches.size < part.size and keep(part, list_of(matches)) or list_of(part)
      if #list > 0 then numbers[#numbers + 1] = table.concat(list, ' ') end
    else
      answer[2] = fetch(node)
    end
  end
  add(node)
  answer[1] = table.concat(numbers, ' ')
  return answer
end

-- In one of the forms that ranks.py describes.
local function ranks(matches)
  local size, answer, done = count(matches), {}, {}
  if size == 0 then return '' end
  if matches.list then matches.size = size end
  for i, set in ipairs(request.ranks) do
    local node = node_of(set)
    done[node] = done[node] or size > few and parts(node, matches)
      or string.char(unpack(flags(node, list_of(matches))))
    answer[i] = done[node]
  end
  return size > few and answer or table.concat(answer)
end

local function answer()
  local found, counts = {}, {}
  for i, set in ipairs(request.sets) do
    shrink(node_of(set))
    found[i] = members(node_of(set))
  end
  for i, set in ipairs(request.counts) do counts[i] = count(node_of(set)) end
  local ranked = request.ranks[1] and ranks(node_of(request.sets[1])) or ''
  return {revision, confirmed, changes, found, counts, ranked}
end

local succeeded, result = pcall(answer)
for i = 1, scratches do call('DEL', scratch .. i) end
if not succeeded then error(result) end
return result
