-- The probe that tests/e2e/impostors.py describes.
local hitd = require("hitd")

local function report(err)
    print(err and ("%d %s"):format(err.code, err.subject) or "ok")
end

local fine, err = pcall(function()
    local client = hitd.connect(arg[2], { timeout = tonumber(arg[3]) })
    client:join()
    local waiting = 3
    for _ = 1, waiting do
        client:call("ping", {}, function(_, refusal)
            report(refusal)
            waiting = waiting - 1
        end)
    end
    while waiting > 0 do
        client:update()
        love.timer.sleep(0.005)
    end
    client:draw()
    client:close()
end)
if not fine then report(err) end
love.event.quit()
