-- The program of GHC's ticket 881, where a recursion that never ends keeps every IORef that it has made.
-- This one stops at a fixed depth, and takes a snapshot there.
module Main (main) where

import Control.Monad (liftM2)
import Data.IORef (IORef, newIORef, readIORef)
import qualified Holdfast

repeatN :: Int -> IO a -> IO [a]
repeatN 0 _ = [] <$ Holdfast.snapshot "deepest"
repeatN count action = liftM2 (:) action (repeatN (count - 1) action)

newCounters :: IO (IORef [Int])
newCounters = newIORef [1, 2, 3]

main :: IO ()
main = do
  counters <- repeatN 200000 newCounters
  values <- mapM readIORef counters
  print (length values)
