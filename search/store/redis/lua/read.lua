#!lua flags=allow-oom
-- Evaluates one Request (sets.py), and says what has changed since the worker last asked.
-- ARGV: the revision that SQL has, the revision that the worker has, the request as JSON, its bitmaps.

local sets, meta, feed, buckets, scratch = unpack(KEYS)
local call = redis.call
local AT_ONCE = 16 -- BITOP is only fast with up to so many operands.
redis.set_repl(redis.REPL_NONE)

local state = call('HMGET', meta, 'revision', 'capacity', 'confirmed')
local revision, capacity, confirmed = state[1], tonumber(state[2]), state[3] or ''
for i = 1, 2 do
  if not revision or (ARGV[i] ~= revision and #call('XRANGE', feed, ARGV[i], ARGV[i]) == 0) then
    return redis.error_reply('LOST')
  end
end
local request = cjson.decode(ARGV[3])
local changes = ARGV[2] == revision and {}
  or call('XRANGE', feed, '(' .. ARGV[2], '+', 'COUNT', request.most_changes)
if #changes > 0 and changes[#changes][1] ~= revision then
  return {revision, confirmed, changes, {}, {}, {}}
end

local scratches, is_scratch = 0, {}
local function new_key()
  scratches = scratches + 1
  is_scratch[scratch .. scratches] = true
  return scratch .. scratches
end

-- Every set is worked out as a union of the `bitmaps` under some keys and of some row `numbers`.

local function new_union(bitmap)
  return {bitmaps = {bitmap}, numbers = {}}
end

local function is_empty(union)
  return not (union.bitmaps[1] or union.numbers[1])
end

local function extend(list, more)
  for i = 1, #more do list[#list + 1] = more[i] end
end

local function add_packed(union, packed)
  for number in packed:gmatch('%d+') do union.numbers[#union.numbers + 1] = number end
end

-- Whether the term has a key of its own.
local function add_stored(union, term)
  local kind = call('TYPE', sets .. term).ok
  if kind == 'string' then extend(union.bitmaps, {sets .. term}) end
  if kind == 'set' then extend(union.numbers, call('SMEMBERS', sets .. term)) end
  return kind ~= 'none'
end

local function bucket_of(term)
  return call('ZRANGE', buckets, '[' .. term, '-', 'BYLEX', 'REV', 'LIMIT', '0', '1')[1]
end

local function of_term(term)
  local union = new_union()
  if not add_stored(union, term) and term:find('^[wW]') then
    add_packed(union, call('HGET', buckets .. bucket_of(term), term) or '')
  end
  return union
end

-- The terms with one start are in a run of buckets.
local function of_prefix(start)
  local union = new_union()
  for _, name in ipairs(call('ZRANGE', buckets, '[' .. bucket_of(start), '(' .. start .. '\255', 'BYLEX')) do
    local fields = call('HGETALL', buckets .. name)
    for i = 1, #fields, 2 do
      local term, packed = fields[i], fields[i + 1]
      if term:find(start, 1, true) == 1 then
        if packed == '' then add_stored(union, term) else add_packed(union, packed) end
      end
    end
  end
  return union
end

local function combine(operation, operands)
  local key = new_key()
  call('BITOP', operation, key, unpack(operands, 1, math.min(AT_ONCE, #operands)))
  for i = AT_ONCE + 1, #operands, AT_ONCE - 1 do
    call('BITOP', operation, key, key, unpack(operands, i, math.min(i + AT_ONCE - 2, #operands)))
  end
  return key
end

-- The key of one bitmap with all its rows.
local function bitmap_of(union)
  if union.key then return union.key end
  if #union.bitmaps == 1 and not union.numbers[1] then return union.bitmaps[1] end
  if union.bitmaps[1] then
    union.key = combine('OR', union.bitmaps)
  else
    union.key = new_key()
    call('SETBIT', union.key, capacity - 1, '0')
  end
  for _, number in ipairs(union.numbers) do call('SETBIT', union.key, number, '1') end
  return union.key
end

local known, operations = {}, {prefix = function(set) return of_prefix(set[2]) end}

local function evaluate(set)
  known[set] = known[set]
    or type(set) == 'number' and evaluate(request.shared[set])
    or type(set) == 'string' and of_term(set)
    or operations[set[1]](set)
  return known[set]
end

function operations.bits(set)
  local key = new_key()
  call('SET', key, ARGV[3 + set[2]])
  return new_union(key)
end

function operations.list(set)
  return {bitmaps = {}, numbers = set[2]}
end

operations['or'] = function(set)
  local union = new_union()
  for i = 2, #set do
    extend(union.bitmaps, evaluate(set[i]).bitmaps)
    extend(union.numbers, evaluate(set[i]).numbers)
  end
  return union
end

operations['and'] = function(set)
  local operands = {}
  for i = 2, #set do
    if is_empty(evaluate(set[i])) then return new_union() end
  end
  for i = 2, math.min(#set, AT_ONCE) do operands[i - 1] = bitmap_of(evaluate(set[i])) end
  local key = combine('AND', operands)
  for i = AT_ONCE + 1, #set do -- A paste has thousands, which must not each keep a bitmap.
    local union = evaluate(set[i])
    call('BITOP', 'AND', key, key, bitmap_of(union))
    if union.key then call('DEL', union.key) end
    union.key = nil
  end
  return new_union(key)
end

-- BITOP NOT would lose the rows past the end of a short bitmap.
operations['not'] = function(set)
  local everything = bitmap_of(evaluate(request.everything))
  local inside = combine('AND', {everything, bitmap_of(evaluate(set[2]))})
  call('BITOP', 'XOR', inside, everything, inside)
  return new_union(inside)
end

local function members(union)
  return is_empty(union) and '' or call('GET', bitmap_of(union))
end

local function count(union)
  return is_empty(union) and 0 or call('BITCOUNT', bitmap_of(union))
end

-- As ranks.py takes it. The worker fetches stored bitmaps itself, since Lua hashes every byte.
local function parts(union)
  for _, key in ipairs(union.bitmaps) do
    if is_scratch[key] then return {'', members(union)} end
  end
  return {table.concat(union.numbers, ' '), '', unpack(union.bitmaps)}
end

local function each(answer, wanted)
  local answers = {}
  for i, set in ipairs(wanted) do answers[i] = answer(evaluate(set)) end
  return answers
end

local succeeded, result = pcall(function()
  local found, counts = each(members, request.sets), each(count, request.counts)
  return {revision, confirmed, changes, found, counts, each(parts, request.ranks)}
end)
for i = 1, scratches do call('DEL', scratch .. i) end
if not succeeded then error(result) end
return result
